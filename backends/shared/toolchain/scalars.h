#pragma once

#include "backends/backend.h"

/* The dtype of a kernel's integer or real of `size` bytes; DTYPE_COUNT where there is none. */
static inline dtype dtype_of_scalar(param_kind kind, size_t size, bool is_signed) {
    int bits = 8 * (int)size;
    return kind == PARAM_REAL ? dtype_of_ieee_float(bits) : dtype_of_integer(bits, is_signed);
}
