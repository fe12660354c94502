/* Element types, and exact conversion between them and double. Each is a row of base/dtypes.def,
 * which callers ask. */
#pragma once

#include "base/error.h"
#include "base/language.h"

#include <stddef.h>
#include <stdint.h>

typedef enum {
#define DTYPE(id, ...) DTYPE_##id,
#define FILE_TYPE(...)
#include "base/dtypes.def"
#undef DTYPE
#undef FILE_TYPE
    DTYPE_COUNT
} dtype;

typedef enum {
    SPECIALS_NONE,    /* every bit pattern is a number, and what overflows saturates */
    SPECIALS_IEEE,    /* the top exponent holds the infinities and NaNs */
    SPECIALS_ONE_NAN, /* all ones is NaN, as is what overflows; there is no infinity */
} dtype_specials;

/* A type in one family of languages. */
typedef struct {
    const char *type; /* the value of TLBENCH_T; NULL where the family has no such type */
    /* For starters. In `load` and `store`, $x is the tensor, $i the index and $v the value. */
    const char *starter_type; /* of a buffer's elements; NULL: `type` */
    const char *load, *store; /* NULL: plain x[i] */
    const char *directive;    /* a line that must come before the type's use, or NULL */
} dtype_spelling;

/* 32-bit words whose repetition is a tensor of NaNs, of huge values, and of values near 1. */
typedef struct {
    uint32_t nan, huge, plain;
} poison_words;

typedef struct {
    /* For outputs before a launch. Its NaN is a signalling one, if the type has such: arithmetic
     * makes it quiet, which tells a stale read from no write at all. */
    poison_words inside;
    poison_words guard;
    uint32_t tag_bits; /* where a guard holds its number; 0 in `guard.huge` and `guard.plain` */
} dtype_poison;

typedef struct {
    const char *name;
    const char *macro; /* that is 1 in a kernel of this dtype */

    /* The format, from FLOAT(exponent_bits, mantissa_bits, specials), EXPONENT(bits) for powers of
     * two, SIGNED(bits) or UNSIGNED(bits). Conversions follow from it. An element has 4, 8, 16, 32
     * or 64 bits. Two of 4 bits share a byte, the first in its low half. */
    int bits, exponent_bits, mantissa_bits;
    dtype_specials specials;
    bool is_float, is_signed, is_bool;
    size_t size;     /* the bytes that hold one element; for several, ask dtype_bytes */
    double roundoff; /* half the distance from 1 to the next value; 0 for integers */
    bool is_raw;     /* bytes, as NumPy saves a type that it lacks */

    /* Spellings. Any may be NULL. */
    const char *other_names[3];      /* in users' headers, suites and flags */
    const char *npy, *safetensors;   /* its code in each format */
    dtype_spelling in[FAMILY_COUNT]; /* ask dtype_spelled */
    const char *source_words;        /* that mean this float, or its vectors, in a signature */
    const char *demangled;           /* likewise in a C++ symbol, each between bars */

    dtype_poison poison; /* may be left out for an integer of whole bytes */
} dtype_info;

/* A `dtype` indexes this. The types that only files hold come next, and last a NULL name. */
extern const dtype_info DTYPES[];

/* Also takes the usual other spellings: fp16, half, PyTorch's and safetensors'. */
bool dtype_parse(const char *name, dtype *out, tl_error *err);
/* By the formats that shaders and drivers report. DTYPE_COUNT where there is no such dtype. */
dtype dtype_of_integer(int bits, bool is_signed);
dtype dtype_of_ieee_float(int bits);
/* CUDA, HIP, OpenCL and GLSL spell a type as C does, unless its row says otherwise. */
dtype_spelling dtype_spelled(dtype type, language in);

/* What `count` elements take, and how many whole ones fit in `bytes`. */
static inline size_t dtype_bytes(dtype type, int64_t count) {
    return ((size_t)count * (size_t)DTYPES[type].bits + 7) / 8;
}

static inline int64_t dtype_count(dtype type, size_t bytes) {
    return (int64_t)(bytes * 8 / (size_t)DTYPES[type].bits);
}

static inline bool dtype_shares_bytes(dtype type) {
    return DTYPES[type].bits < 8;
}

/* Whether it has integers that a double cannot hold. Those are the ones of this size or more, and
 * whoever carries one in a double carries its bits too. */
#define LEAST_INEXACT_INTEGER 0x1p53
static inline bool dtype_is_wide_integer(dtype type) {
    return !DTYPES[type].is_float && DTYPES[type].bits == 64;
}

static inline bool dtype_has_nan(dtype type) {
    return DTYPES[type].specials != SPECIALS_NONE;
}

static inline bool dtype_has_infinity(dtype type) {
    return DTYPES[type].specials == SPECIALS_IEEE;
}

/* Whether it is a float of 8 bits or fewer, which only stores results and is never computed in. */
bool dtype_is_coarse(dtype type);
/* The coarsest float that a kernel of this dtype may round to on the way: f16 and bf16 themselves,
 * else f32. */
dtype dtype_computed_in(dtype type);
/* Whether it is a float with fewer digits than f32, which kernels widen before they compute. */
bool dtype_is_narrow_float(dtype type);
/* The ends of its finite values, as far as a double holds them. */
double dtype_least(dtype type);
double dtype_largest(dtype type);
/* Whether a finite value lies in its range, or for a float, rounds into it. */
bool dtype_reaches(dtype type, double value);
/* The size under which its values lose digits, or may be flushed: at least 1e-30, and 1 for an
 * integer. */
double dtype_floor(dtype type);
/* A round number near the end of a float's range, and at most 1e30: 6e4 for f16. */
double dtype_huge(dtype type);

/* Reads elements [first, first + count) of `data`. */
void dtype_load(dtype type, const void *data, int64_t first, int64_t count, double *values);
/* Writes them, rounding to nearest even; a tie between powers of two goes up. Integers saturate.
 * Threads must not write elements that share a byte. */
void dtype_store(dtype type, void *data, int64_t first, int64_t count, const double *values);
/* As dtype_store from element 0, but takes `bits[i]`, unless that is NULL, where it is the integer
 * that `values[i]` was rounded from. */
void dtype_store_exactly(dtype type, void *data, int64_t count, const double *values,
                         const uint64_t *bits);
double dtype_get(dtype type, const void *data, int64_t index);
/* One element's bits, as they are stored. */
uint64_t dtype_get_bits(dtype type, const void *data, int64_t index);
void dtype_set_bits(dtype type, void *data, int64_t index, uint64_t bits);
/* `value` as the type would hold it. */
double dtype_round(dtype type, double value);
/* The value of one element's bits, for any row. */
double dtype_decode(const dtype_info *type, uint64_t bits);
