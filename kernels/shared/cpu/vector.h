/* Vectors of f32 in GCC's and Clang's portable notation, and their way to and from tensors. */
#pragma once

#include "include/tlbench.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* The few x86 instructions are written out: <immintrin.h> would double the time to build. */
#ifdef __F16C__
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif
enum { LANES = VECTOR_BYTES / sizeof(float), F64_LANES = VECTOR_BYTES / sizeof(double) };

/* These may lie at any address and over any data, so a cast pointer loads or stores one. */
#define VECTOR(bytes) __attribute__((vector_size(bytes), aligned(1), may_alias))
typedef float vec VECTOR(VECTOR_BYTES);
typedef double vec_f64 VECTOR(VECTOR_BYTES);
typedef int32_t vec_i32 VECTOR(VECTOR_BYTES);
typedef uint32_t vec_u32 VECTOR(VECTOR_BYTES);
typedef uint16_t vec_u16 VECTOR(VECTOR_BYTES / 2);

#define ALWAYS_INLINE static inline __attribute__((always_inline))
/* For what is large or rare, to keep the loops and the build short. */
#define NEVER_INLINE static __attribute__((noinline, unused))

static inline int64_t min_i64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t ceil_div(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

/* Arithmetic */

ALWAYS_INLINE vec vec_of(float value) {
    return value - (vec){0};
}

ALWAYS_INLINE vec vec_select(vec_i32 mask, vec yes, vec no) {
    return (vec)((mask & (vec_i32)yes) | (~mask & (vec_i32)no));
}

/* Keeps `a` where `b` is NaN. */
ALWAYS_INLINE vec vec_max(vec a, vec b) {
    return vec_select(b > a, b, a);
}

ALWAYS_INLINE vec vec_abs(vec x) {
    return (vec)((vec_u32)x & 0x7FFFFFFF);
}

/* The first `count` lanes of `x`, then `fill`. */
ALWAYS_INLINE vec vec_first(vec x, int64_t count, float fill) {
    static const int32_t INDEX[] = {0, 1, 2, 3, 4, 5, 6, 7};
    if (count >= LANES)
        return x;
    return vec_select(*(const vec_i32 *)INDEX < (int32_t)count, x, vec_of(fill));
}

ALWAYS_INLINE float lanes_sum(vec x) {
    float total = 0;
    for (int i = 0; i < LANES; i += 4)
        total += (x[i] + x[i + 2]) + (x[i + 1] + x[i + 3]);
    return total;
}

ALWAYS_INLINE float lanes_max(vec x) {
    float top = x[0];
    for (int i = 1; i < LANES; i++)
        top = x[i] > top ? x[i] : top;
    return top;
}

/* 2^n exp(r) with |r| <= ln(2) / 2. Gives 0 under -87 and infinity over 88. */
ALWAYS_INLINE vec vec_exp(vec x) {
    const float rounder = 0x1.8p23F; /* adding it leaves the nearest integer in the low bits */
    vec rounded = x * 1.44269504F + rounder, n = rounded - rounder;
    vec r = x - n * 0.693359375F + n * 2.12194440e-4F;
    vec series = r * (1.0F / 720) + 1.0F / 120;
    series = ((((series * r + 1.0F / 24) * r + 1.0F / 6) * r + 0.5F) * r + 1) * r + 1;
    vec result = series * (vec)(((vec_u32)rounded + 127) << 23);
    return vec_select(x < -87, vec_of(0), vec_select(x > 88, vec_of(INFINITY), result));
}

/* Half types. Narrowing rounds to nearest even. */

ALWAYS_INLINE vec vec_from_f16(vec_u16 half) {
#ifdef __F16C__
    vec x;
    __asm__("vcvtph2ps %1, %0" : "=x"(x) : "x"(half));
    return x;
#else
    vec_u32 bits = __builtin_convertvector(half, vec_u32);
    vec_i32 size = (vec_i32)(bits & 0x7FFF);
    vec normal = (vec)((size << 13) + (112 << 23) + ((size >= 0x7C00) & 112 << 23));
    vec subnormal = __builtin_convertvector(size, vec) * 0x1p-24F;
    return (vec)((vec_u32)vec_select(size < 0x400, subnormal, normal) | (bits & 0x8000) << 16);
#endif
}

ALWAYS_INLINE vec_u16 vec_to_f16(vec x) {
#ifdef __F16C__
    vec_u16 half;
    __asm__("vcvtps2ph $0, %1, %0" : "=x"(half) : "x"(x));
    return half;
#else
    vec size = vec_abs(x);
    vec_u32 bits = (vec_u32)size;
    vec normal = (vec)((bits - (112U << 23) + 0xFFF + (bits >> 13 & 1)) >> 13);
    vec subnormal = (vec)((vec_u32)(size + 0.5F) & 0x7FF); /* an ulp of 0.5 is 2^-24 */
    vec special = (vec)(0x7C00 | (((vec_i32)bits > 0x7F800000) & 0x200));
    vec half = vec_select(size < 0x1p-14F, subnormal, vec_select(size < 65520, normal, special));
    return __builtin_convertvector((vec_u32)half | ((vec_u32)x >> 16 & 0x8000), vec_u16);
#endif
}

ALWAYS_INLINE vec vec_from_bf16(vec_u16 half) {
    return (vec)(__builtin_convertvector(half, vec_u32) << 16);
}

ALWAYS_INLINE vec_u16 vec_to_bf16(vec x) {
    vec_u32 bits = (vec_u32)vec_select((vec_i32)vec_abs(x) > 0x7F800000, vec_of(NAN), x);
    return __builtin_convertvector((bits + 0x7FFF + (bits >> 16 & 1)) >> 16, vec_u16);
}

/* Tensors */

typedef struct {
    char *data;
    tlbench_dtype dtype;
} tensor;

ALWAYS_INLINE size_t element_size(tlbench_dtype dtype) {
    return dtype == TLBENCH_DTYPE_F32 ? 4 : dtype == TLBENCH_DTYPE_F64 ? 8 : 2;
}

ALWAYS_INLINE tensor tensor_of_floats(float *values) {
    return (tensor){(char *)values, TLBENCH_DTYPE_F32};
}

/* The same tensor from element `index` on. */
ALWAYS_INLINE tensor tensor_from(tensor t, int64_t index) {
    return (tensor){t.data + index * (int64_t)element_size(t.dtype), t.dtype};
}

ALWAYS_INLINE vec load_whole(tensor t, int64_t index) {
    if (t.dtype == TLBENCH_DTYPE_F32)
        return *(const vec *)(t.data + index * 4);
    vec_u16 half = *(const vec_u16 *)(t.data + index * 2);
    return t.dtype == TLBENCH_DTYPE_F16 ? vec_from_f16(half) : vec_from_bf16(half);
}

ALWAYS_INLINE void store_whole(tensor t, int64_t index, vec x) {
    if (t.dtype == TLBENCH_DTYPE_F32)
        *(vec *)(t.data + index * 4) = x;
    else if (t.dtype == TLBENCH_DTYPE_F16)
        *(vec_u16 *)(t.data + index * 2) = vec_to_f16(x);
    else
        *(vec_u16 *)(t.data + index * 2) = vec_to_bf16(x);
}

NEVER_INLINE vec load_part(tensor t, int64_t count) {
    char padded[VECTOR_BYTES] = {0};
    memcpy(padded, t.data, (size_t)count * element_size(t.dtype));
    return load_whole((tensor){padded, t.dtype}, 0);
}

NEVER_INLINE void store_part(tensor t, int64_t count, vec x) {
    char padded[VECTOR_BYTES];
    store_whole((tensor){padded, t.dtype}, 0, x);
    memcpy(t.data, padded, (size_t)count * element_size(t.dtype));
}

/* These touch no element from `end` on; such lanes load as 0. Not for f64. */
ALWAYS_INLINE vec vec_load(tensor t, int64_t index, int64_t end) {
    if (__builtin_expect(index + LANES <= end, 1))
        return load_whole(t, index);
    return load_part(tensor_from(t, index), end - index);
}

ALWAYS_INLINE void vec_store(tensor t, int64_t index, int64_t end, vec x) {
    if (__builtin_expect(index + LANES <= end, 1))
        store_whole(t, index, x);
    else
        store_part(tensor_from(t, index), end - index, x);
}

/* Copies `count` elements, converting them. f64 goes only to f64. */
NEVER_INLINE void tensor_copy(tensor to, tensor from, int64_t count) {
    if (to.dtype == from.dtype) {
        memcpy(to.data, from.data, (size_t)count * element_size(to.dtype));
        return;
    }
    for (int64_t i = 0; i < count; i += LANES)
        vec_store(to, i, count, vec_load(from, i, count));
}
