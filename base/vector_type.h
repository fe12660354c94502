/* The vector types of CUDA, HIP and OpenCL, such as float4 and uint3, by their names. */
#pragma once

#include "base/dtype.h"

typedef struct {
    dtype element;
    int lanes;
} vector_type;

/* `name` has `length` letters. */
bool vector_type_parse(const char *name, size_t length, vector_type *out);
/* What its address is a multiple of. Its size is its lanes' bytes, rounded up to that. */
size_t vector_type_align(vector_type type, language_family family);
