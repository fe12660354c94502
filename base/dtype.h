/* Element types and exact conversion between them and double. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef enum {
    DTYPE_F32,
    DTYPE_F16,
    DTYPE_BF16,
    DTYPE_F64,
    DTYPE_I8,
    DTYPE_U8,
    DTYPE_I32,
    DTYPE_U32,
    DTYPE_I64,
    DTYPE_COUNT
} dtype;

typedef struct {
    const char *name;
    size_t size;
    bool is_float;
    double roundoff; /* half the distance from 1 to the next value; 0 for integers */
    double largest;
} dtype_info;

extern const dtype_info DTYPES[DTYPE_COUNT];

/* Also takes the usual other spellings: F16, fp16, float16, half. */
bool dtype_parse(const char *name, dtype *out, tl_error *err);
/* Reads elements [first, first + count) of `data`. */
void dtype_load(dtype type, const void *data, int64_t first, int64_t count, double *values);
/* Writes them, rounding to nearest even. Integers saturate. */
void dtype_store(dtype type, void *data, int64_t first, int64_t count, const double *values);
double dtype_get(dtype type, const void *data, int64_t index);
/* `value` as the type would hold it. */
double dtype_round(dtype type, double value);
