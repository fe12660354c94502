/* Real numbers as bits. What the common formats need is free of branches, so that it vectorises. */
#pragma once

#include "backends/sim/program/instruction.h"

#include <math.h>
#include <string.h>

/* The NaNs that NVIDIA's arithmetic gives. */
enum { NAN_OF_F32 = 0x7fffffff, NAN_OF_HALF = 0x7fff };

static inline float float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

static inline uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

static inline double double_of_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

static inline uint64_t bits_of_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

static inline uint32_t bits_of_result(float value) {
    return isnan(value) ? NAN_OF_F32 : bits_of_float(value);
}

static inline float flushed(float value) {
    uint32_t bits = bits_of_float(value);
    return float_of_bits(bits & 0x7f800000 ? bits : bits & 0x80000000);
}

static inline float float_of_f16(uint32_t half) {
    uint32_t size = half & 0x7fff;
    uint32_t normal = (size << 13) + (size >= 0x7c00 ? 0xe0U << 23 : 0x70U << 23);
    uint32_t subnormal = bits_of_float((float)(int32_t)size * 0x1p-24F);
    return float_of_bits((size < 0x400 ? subnormal : normal) | (half & 0x8000) << 16);
}

static inline float float_of_bf16(uint32_t half) {
    return float_of_bits(half << 16);
}

static inline uint32_t f16_of_float(float value) {
    uint32_t bits = bits_of_float(value), size = bits & 0x7fffffff;
    /* Beside 0.5 a float has the spacing of f16's subnormal numbers, so the sum rounds to one. */
    uint32_t subnormal = bits_of_float(float_of_bits(size) + 0.5F) - bits_of_float(0.5F);
    uint32_t normal = (size - (0x70U << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    uint32_t half = size < 0x71U << 23 ? subnormal : normal < 0x7c00 ? normal : 0x7c00;
    return size > 0x7f800000 ? NAN_OF_HALF : half | (bits >> 16 & 0x8000);
}

static inline uint32_t bf16_of_float(float value) {
    uint32_t bits = bits_of_float(value);
    return isnan(value) ? NAN_OF_HALF : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/* As PTX's min and max: a number wins over NaN, and -0 is less than 0. */
static inline double lesser_of(double a, double b) {
    return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

static inline double greater_of(double a, double b) {
    return isnan(b) || a > b || (a == b && !signbit(a)) ? a : b;
}

/* For any type of one element, and slowly. */
double number_of_bits(uint64_t bits, value_type type);
/* For the real types under 32 bits, and TF32. `flags` are those of operations.h. */
uint32_t narrow_bits(double value, value_type type, rounding mode, unsigned flags);
