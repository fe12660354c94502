/* Loads and stores of any dtype, for host functions that work on the CPU:
 *
 *     double w = tlbench_load(call->shapes[1].dtype, call->args[1].pointer, i);
 *
 * They share no code with tlbench's own conversions, which judge their results. */
#ifndef TLBENCH_ELEMENTS_H
#define TLBENCH_ELEMENTS_H

#include "tlbench.h"

#include <math.h>

/* A float of 16 bits or fewer. `largest` is the code of its largest finite value. The next code is
 * infinity, if it has one, and the later ones are NaN. */
typedef struct {
    int bits, mantissa_bits, least_exponent;
    unsigned largest;
    int has_infinity;
} tlbench_small_float;

static inline tlbench_small_float tlbench_format_of(tlbench_dtype type) {
    const tlbench_small_float f16 = {16, 10, -14, 0x7BFF, 1}, bf16 = {16, 7, -126, 0x7F7F, 1},
                              e4m3 = {8, 3, -6, 0x7E, 0}, e5m2 = {8, 2, -14, 0x7B, 1},
                              e2m1 = {4, 1, 0, 0x7, 0};
    switch (type) {
    case TLBENCH_DTYPE_F16: return f16;
    case TLBENCH_DTYPE_BF16: return bf16;
    case TLBENCH_DTYPE_F8E4M3: return e4m3;
    case TLBENCH_DTYPE_F8E5M2: return e5m2;
    default: return e2m1;
    }
}

static inline double tlbench_from_code(tlbench_dtype type, unsigned code) {
    tlbench_small_float f = tlbench_format_of(type);
    unsigned sign = 1U << (f.bits - 1), size = code & (sign - 1), one = 1U << f.mantissa_bits;
    unsigned octaves = size < one ? 0 : size / one - 1;
    double value = ldexp(size - octaves * one, (int)octaves + f.least_exponent - f.mantissa_bits);
    if (size > f.largest)
        value = f.has_infinity && size == f.largest + 1 ? INFINITY : NAN;
    return code & sign ? -value : value;
}

static inline unsigned tlbench_to_code(tlbench_dtype type, double value) {
    tlbench_small_float f = tlbench_format_of(type);
    unsigned sign = 1U << (f.bits - 1);
    unsigned most = f.largest + (f.has_infinity && (f.bits == 16 || isinf(value)));
    if (isnan(value))
        return f.largest == sign - 1 ? 0 : sign - 1;
    double size = fmin(fabs(value), 1e300);
    int exponent = ilogb(fmax(size, ldexp(1, f.least_exponent)));
    unsigned code = ((unsigned)(exponent - f.least_exponent) << f.mantissa_bits) +
                    (unsigned)nearbyint(ldexp(size, f.mantissa_bits - exponent));
    return (signbit(value) ? sign : 0) | (code < most ? code : most);
}

static inline unsigned char tlbench_to_e8m0(double value) {
    if (!(value > 0) || isinf(value))
        return 0xFF;
    int exponent = ilogb(value), code = exponent + 127 + (value >= ldexp(1.5, exponent));
    return (unsigned char)(code < 0 ? 0 : code > 0xFF ? 0xFF : code);
}

static inline unsigned tlbench_nibble(const void *data, int64_t i) {
    return ((const uint8_t *)data)[i / 2] >> (i % 2 * 4) & 0xFU;
}

static inline void tlbench_set_nibble(void *data, int64_t i, unsigned code) {
    uint8_t *pair = (uint8_t *)data + i / 2;
    *pair = (uint8_t)(i % 2 ? (*pair & 0x0FU) | code << 4 : (*pair & 0xF0U) | (code & 0xFU));
}

/* Element i. An integer beyond 2^53 is rounded, so read such tensors directly. */
static inline double tlbench_load(tlbench_dtype type, const void *data, int64_t i) {
    const uint8_t *bytes = (const uint8_t *)data;
    switch (type) {
    case TLBENCH_DTYPE_F32: return ((const float *)data)[i];
    case TLBENCH_DTYPE_F64: return ((const double *)data)[i];
    case TLBENCH_DTYPE_F16:
    case TLBENCH_DTYPE_BF16: return tlbench_from_code(type, ((const uint16_t *)data)[i]);
    case TLBENCH_DTYPE_F8E4M3:
    case TLBENCH_DTYPE_F8E5M2: return tlbench_from_code(type, bytes[i]);
    case TLBENCH_DTYPE_F4E2M1: return tlbench_from_code(type, tlbench_nibble(data, i));
    case TLBENCH_DTYPE_E8M0: return bytes[i] == 0xFF ? NAN : ldexp(1, bytes[i] - 127);
    case TLBENCH_DTYPE_I4: return (int)(tlbench_nibble(data, i) ^ 8U) - 8;
    case TLBENCH_DTYPE_U4: return tlbench_nibble(data, i);
    case TLBENCH_DTYPE_I8: return ((const int8_t *)data)[i];
    case TLBENCH_DTYPE_I16: return ((const int16_t *)data)[i];
    case TLBENCH_DTYPE_U16: return ((const uint16_t *)data)[i];
    case TLBENCH_DTYPE_I32: return ((const int32_t *)data)[i];
    case TLBENCH_DTYPE_U32: return ((const uint32_t *)data)[i];
    case TLBENCH_DTYPE_I64: return (double)((const int64_t *)data)[i];
    case TLBENCH_DTYPE_U64: return (double)((const uint64_t *)data)[i];
    default: return bytes[i];
    }
}

/* Rounds to nearest even. Floats of 8 and 4 bits saturate, as GPUs do; an integer must fit. Two
 * threads must not store into one byte. */
static inline void tlbench_store(tlbench_dtype type, void *data, int64_t i, double value) {
    uint8_t *bytes = (uint8_t *)data;
    switch (type) {
    case TLBENCH_DTYPE_F32: ((float *)data)[i] = (float)value; break;
    case TLBENCH_DTYPE_F64: ((double *)data)[i] = value; break;
    case TLBENCH_DTYPE_F16:
    case TLBENCH_DTYPE_BF16: ((uint16_t *)data)[i] = (uint16_t)tlbench_to_code(type, value); break;
    case TLBENCH_DTYPE_F8E4M3:
    case TLBENCH_DTYPE_F8E5M2: bytes[i] = (uint8_t)tlbench_to_code(type, value); break;
    case TLBENCH_DTYPE_F4E2M1: tlbench_set_nibble(data, i, tlbench_to_code(type, value)); break;
    case TLBENCH_DTYPE_E8M0: bytes[i] = tlbench_to_e8m0(value); break;
    case TLBENCH_DTYPE_I4:
    case TLBENCH_DTYPE_U4: tlbench_set_nibble(data, i, (unsigned)llrint(value)); break;
    case TLBENCH_DTYPE_I16:
    case TLBENCH_DTYPE_U16: ((uint16_t *)data)[i] = (uint16_t)llrint(value); break;
    case TLBENCH_DTYPE_I32:
    case TLBENCH_DTYPE_U32: ((uint32_t *)data)[i] = (uint32_t)llrint(value); break;
    case TLBENCH_DTYPE_I64: ((int64_t *)data)[i] = llrint(value); break;
    case TLBENCH_DTYPE_U64: ((uint64_t *)data)[i] = (uint64_t)nearbyint(value); break;
    case TLBENCH_DTYPE_BOOL: bytes[i] = value != 0; break;
    default: bytes[i] = (uint8_t)llrint(value);
    }
}

#endif
