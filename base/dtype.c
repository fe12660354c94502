#include "base/dtype.h"

#include "base/text.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <strings.h>

const dtype_info DTYPES[DTYPE_COUNT] = {
    [DTYPE_F32] = {"f32", 4, true, 0x1p-24, FLT_MAX},
    [DTYPE_F16] = {"f16", 2, true, 0x1p-11, 65504},
    [DTYPE_BF16] = {"bf16", 2, true, 0x1p-8, 0x1.FEp127},
    [DTYPE_F64] = {"f64", 8, true, 0x1p-53, DBL_MAX},
    [DTYPE_I8] = {"i8", 1, false, 0, INT8_MAX},
    [DTYPE_U8] = {"u8", 1, false, 0, UINT8_MAX},
    [DTYPE_I32] = {"i32", 4, false, 0, INT32_MAX},
    [DTYPE_U32] = {"u32", 4, false, 0, UINT32_MAX},
    [DTYPE_I64] = {"i64", 8, false, 0, 0x1.FFFFFFFFFFFFFp62},
};

static const char *const OTHER_NAMES[DTYPE_COUNT][3] = {
    [DTYPE_F32] = {"fp32", "float32", "float"},
    [DTYPE_F16] = {"fp16", "float16", "half"},
    [DTYPE_BF16] = {"bfloat16"},
    [DTYPE_F64] = {"fp64", "float64", "double"},
    [DTYPE_I8] = {"int8"},
    [DTYPE_U8] = {"uint8"},
    [DTYPE_I32] = {"int32", "int"},
    [DTYPE_U32] = {"uint32", "uint"},
    [DTYPE_I64] = {"int64"},
};

bool dtype_parse(const char *name, dtype *out, tl_error *err) {
    const char *names[DTYPE_COUNT];
    for (int type = 0; type < DTYPE_COUNT; type++) {
        names[type] = DTYPES[type].name;
        bool matches = strcasecmp(name, names[type]) == 0;
        for (size_t i = 0; i < COUNT_OF(OTHER_NAMES[type]) && OTHER_NAMES[type][i]; i++)
            matches |= strcasecmp(name, OTHER_NAMES[type][i]) == 0;
        if (matches) {
            *out = (dtype)type;
            return true;
        }
    }
    return error_unknown_name(err, "dtype", name, names, DTYPE_COUNT);
}

static inline float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

static inline float widen_f16(uint16_t half) {
    uint32_t magnitude = half & 0x7FFFU;
    float normal =
        float_from_bits((magnitude << 13) + (magnitude >= 0x7C00 ? 224U : 112U) * 0x800000U);
    float value = magnitude < 0x400 ? (float)magnitude * 0x1p-24F : normal;
    return half & 0x8000 ? -value : value;
}

/* Rounds once, straight from double, to a 16-bit float with this many fraction bits. */
static inline uint16_t narrow(double value, int fraction_bits) {
    const int bias = (1 << (14 - fraction_bits)) - 1;
    const uint64_t infinity = 0x7FFFU >> fraction_bits << fraction_bits;
    uint64_t bits;
    memcpy(&bits, &value, sizeof(bits));
    uint16_t sign = (uint16_t)(bits >> 48) & 0x8000;
    if (isnan(value))
        return (uint16_t)(sign | infinity | 1U << (fraction_bits - 1));
    int exponent = (int)(bits >> 52 & 0x7FF) - 1023 + bias;
    int dropped = 52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 54)
        return sign;
    uint64_t significand = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
    significand += (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1);
    uint64_t result = ((uint64_t)MAX(exponent - 1, 0) << fraction_bits) + (significand >> dropped);
    return (uint16_t)(sign | MIN(result, infinity));
}

static inline double saturate(double value, double least, double most) {
    return isnan(value) ? 0 : nearbyint(MIN(MAX(value, least), most));
}

#define LOAD(type, convert)                                                                        \
    for (int64_t i = 0; i < count; i++) {                                                          \
        type x = ((const type *)data)[first + i];                                                  \
        values[i] = (double)(convert);                                                             \
    }                                                                                              \
    break

void dtype_load(dtype type, const void *data, int64_t first, int64_t count, double *values) {
    switch (type) {
    case DTYPE_F32: LOAD(float, x);
    case DTYPE_F16: LOAD(uint16_t, widen_f16(x));
    case DTYPE_BF16: LOAD(uint16_t, float_from_bits((uint32_t)x << 16));
    case DTYPE_F64: LOAD(double, x);
    case DTYPE_I8: LOAD(int8_t, x);
    case DTYPE_U8: LOAD(uint8_t, x);
    case DTYPE_I32: LOAD(int32_t, x);
    case DTYPE_U32: LOAD(uint32_t, x);
    default: LOAD(int64_t, x);
    }
}

#define STORE(type, convert)                                                                       \
    for (int64_t i = 0; i < count; i++) {                                                          \
        double x = values[i];                                                                      \
        ((type *)data)[first + i] = (type)(convert);                                               \
    }                                                                                              \
    break

void dtype_store(dtype type, void *data, int64_t first, int64_t count, const double *values) {
    double most = DTYPES[type].largest;
    switch (type) {
    case DTYPE_F32: STORE(float, x);
    case DTYPE_F16: STORE(uint16_t, narrow(x, 10));
    case DTYPE_BF16: STORE(uint16_t, narrow(x, 7));
    case DTYPE_F64: STORE(double, x);
    case DTYPE_I8: STORE(int8_t, saturate(x, -most - 1, most));
    case DTYPE_U8: STORE(uint8_t, saturate(x, 0, most));
    case DTYPE_I32: STORE(int32_t, saturate(x, -most - 1, most));
    case DTYPE_U32: STORE(uint32_t, saturate(x, 0, most));
    default: STORE(int64_t, saturate(x, -most, most));
    }
}

double dtype_get(dtype type, const void *data, int64_t index) {
    double value = 0;
    dtype_load(type, data, index, 1, &value);
    return value;
}

double dtype_round(dtype type, double value) {
    _Alignas(8) unsigned char stored[8] = {0};
    dtype_store(type, stored, 0, 1, &value);
    return dtype_get(type, stored, 0);
}
