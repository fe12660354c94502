#include "base/dtype.h"

#include "base/text.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define WIDTH(count) .bits = (count), .size = ((count) + 7) / 8
#define UNSIGNED(count) WIDTH(count)
#define SIGNED(count) WIDTH(count), .is_signed = true
#define FLOAT(exponent, mantissa, which)                                                           \
    SIGNED(1 + (exponent) + (mantissa)), .is_float = true, .exponent_bits = (exponent),            \
                                         .mantissa_bits = (mantissa), .specials = (which),         \
                                         .roundoff = 0.5 / (1ULL << (mantissa))
#define EXPONENT(count)                                                                            \
    UNSIGNED(count), .is_float = true, .exponent_bits = (count), .specials = SPECIALS_ONE_NAN,     \
                     .roundoff = 0.5

const dtype_info DTYPES[] = {
#define DTYPE(id, ...) {.macro = "TLBENCH_" #id, __VA_ARGS__},
#define FILE_TYPE(...) {__VA_ARGS__},
#include "base/dtypes.def"
#undef DTYPE
#undef FILE_TYPE
    {0}};

/* Names */

static bool is_called(const dtype_info *row, const char *name) {
    const char *spellings[] = {row->name,           row->other_names[0],
                               row->other_names[1], row->other_names[2],
                               row->safetensors,    row->in[FAMILY_TORCH].type};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (spellings[i] && strcasecmp(name, spellings[i]) == 0)
            return true;
    return false;
}

bool dtype_parse(const char *name, dtype *out, tl_error *err) {
    const char *names[DTYPE_COUNT];
    const char *bare = name + (string_starts_with(name, "torch.") ? strlen("torch.") : 0);
    for (dtype type = 0; type < DTYPE_COUNT; type++) {
        names[type] = DTYPES[type].name;
        if (is_called(&DTYPES[type], bare)) {
            *out = type;
            return true;
        }
    }
    return error_unknown_name(err, "dtype", name, names, DTYPE_COUNT);
}

dtype dtype_of_integer(int bits, bool is_signed) {
    for (dtype type = 0; type < DTYPE_COUNT; type++)
        if (!DTYPES[type].is_float && !DTYPES[type].is_bool && DTYPES[type].bits == bits &&
            DTYPES[type].is_signed == is_signed)
            return type;
    return DTYPE_COUNT;
}

dtype dtype_of_ieee_float(int bits) {
    return bits == 16 ? DTYPE_F16 : bits == 32 ? DTYPE_F32 : bits == 64 ? DTYPE_F64 : DTYPE_COUNT;
}

dtype_spelling dtype_spelled(dtype type, language in) {
    language_family family = LANGUAGES[in].family;
    bool is_like_c = family != FAMILY_PORTABLE && family != FAMILY_TORCH && family != FAMILY_WGSL;
    const dtype_spelling *spellings = DTYPES[type].in;
    return spellings[is_like_c && !spellings[family].type ? FAMILY_C : family];
}

/* Conversions. They are written once for any format, and inlined for each row, where the compiler
 * knows the format and leaves a plain loop. */
#define FOR_ANY_FORMAT static inline __attribute__((always_inline))

FOR_ANY_FORMAT int bias_of(const dtype_info *type) {
    return (1 << (type->exponent_bits - 1)) - 1;
}

/* The bits after those of the largest finite value: infinity, or the one NaN, if it has either. */
FOR_ANY_FORMAT uint64_t first_special(const dtype_info *type) {
    uint64_t ones = UINT64_MAX >> (64 - type->bits + type->is_signed);
    return type->specials == SPECIALS_IEEE ? ones >> type->mantissa_bits << type->mantissa_bits
                                           : ones + (type->specials == SPECIALS_NONE);
}

FOR_ANY_FORMAT double largest_integer(const dtype_info *type) {
    uint64_t largest = type->is_bool ? 1 : UINT64_MAX >> (64 - type->bits + type->is_signed);
    return (double)(largest & ~(largest >> 53));
}

FOR_ANY_FORMAT double least_integer(const dtype_info *type) {
    return type->is_signed ? -largest_integer(type) - 1 : 0;
}

static inline float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

/* For a format whose values are all floats. */
FOR_ANY_FORMAT float widen(const dtype_info *type, uint32_t bits) {
    const int shift = 23 - type->mantissa_bits;
    if (!type->is_signed)
        return bits == first_special(type) ? NAN : ldexpf(1, (int)bits - bias_of(type));
    if (type->exponent_bits == 8)
        return float_from_bits(bits << shift);
    const uint32_t sign = 1U << (type->bits - 1), bias = (uint32_t)bias_of(type);
    const float step = float_from_bits((128 - bias - (uint32_t)type->mantissa_bits) << 23);
    uint32_t magnitude = bits & (sign - 1);
    bool is_special = magnitude >= (uint32_t)first_special(type);
    float normal = float_from_bits((magnitude << shift) +
                                   (is_special ? 254 - 2 * bias : 127 - bias) * 0x800000U);
    float value = magnitude < 1U << type->mantissa_bits ? (float)magnitude * step : normal;
    if (type->specials == SPECIALS_ONE_NAN && is_special)
        value = NAN;
    /* Signs are random, so a branch on them would be mispredicted half of the time. */
    return copysignf(value, float_from_bits(bits << (32 - type->bits)));
}

/* Shifts right, rounding to nearest even. */
static inline uint64_t drop_bits(uint64_t number, int count) {
    return (number + (1ULL << (count - 1)) - 1 + (number >> count & 1)) >> count;
}

/* A type of powers of two has no 0, so NaN also stands for that and for what is negative. */
FOR_ANY_FORMAT uint64_t narrow_to_exponent(const dtype_info *type, double value, uint64_t bits) {
    int exponent = (int)((bits + (1ULL << 51)) >> 52) - 1023 + bias_of(type);
    return value > 0 ? MIN((uint64_t)MAX(exponent, 0), first_special(type)) : first_special(type);
}

/* Rounds once, straight from double, to a float that the processor lacks. */
FOR_ANY_FORMAT uint64_t narrow(const dtype_info *type, double value) {
    const int mantissa_bits = type->mantissa_bits;
    uint64_t bits;
    memcpy(&bits, &value, sizeof(bits));
    if (!type->is_signed)
        return narrow_to_exponent(type, value, bits);
    uint64_t sign = bits >> (64 - type->bits) & 1ULL << (type->bits - 1);
    if (isnan(value) && type->specials == SPECIALS_NONE)
        return 0;
    if (isnan(value))
        return sign | first_special(type) | 1ULL << mantissa_bits >> 1;
    int exponent = (int)(bits >> 52 & 0x7FF) - 1023 + bias_of(type);
    uint64_t significand = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
    int dropped = 52 - mantissa_bits;
    uint64_t result = exponent >= 1 ? ((uint64_t)(exponent - 1) << mantissa_bits) +
                                          drop_bits(significand, dropped)
                                    : drop_bits(significand, MIN(dropped + 1 - exponent, 63));
    return sign | MIN(result, first_special(type) - (type->specials == SPECIALS_NONE));
}

FOR_ANY_FORMAT double saturate(const dtype_info *type, double value) {
    if (type->is_bool)
        return value != 0;
    return isnan(value) ? 0
                        : nearbyint(MIN(MAX(value, least_integer(type)), largest_integer(type)));
}

#define INTEGER_AT(bits)                                                                           \
    (type->is_signed ? (double)((const int##bits##_t *)data)[i]                                    \
                     : (double)((const uint##bits##_t *)data)[i])

static inline uint32_t nibble_at(const void *data, int64_t i) {
    return ((const uint8_t *)data)[i / 2] >> (i % 2 * 4) & 0xFU;
}

static inline void set_nibble(void *data, int64_t i, uint64_t bits) {
    uint8_t *pair = (uint8_t *)data + i / 2;
    *pair = (uint8_t)(i % 2 ? (*pair & 0x0FU) | bits << 4 : (*pair & 0xF0U) | (bits & 0xFU));
}

FOR_ANY_FORMAT double load_one(const dtype_info *type, const void *data, int64_t i) {
    switch (type->bits) {
    case 4: return dtype_decode(type, nibble_at(data, i));
    case 8: return type->is_float ? widen(type, ((const uint8_t *)data)[i]) : INTEGER_AT(8);
    case 16: return type->is_float ? widen(type, ((const uint16_t *)data)[i]) : INTEGER_AT(16);
    case 32: return type->is_float ? ((const float *)data)[i] : INTEGER_AT(32);
    default: return type->is_float ? ((const double *)data)[i] : INTEGER_AT(64);
    }
}

#define STORE_BITS(bits)                                                                           \
    ((uint##bits##_t *)data)[i] = type->is_float ? (uint##bits##_t)narrow(type, value)             \
                                  : type->is_signed                                                \
                                      ? (uint##bits##_t)(int##bits##_t)saturate(type, value)       \
                                      : (uint##bits##_t)saturate(type, value)

FOR_ANY_FORMAT void store_one(const dtype_info *type, void *data, int64_t i, double value) {
    if (type->is_float && type->bits == 32)
        ((float *)data)[i] = (float)value;
    else if (type->is_float && type->bits == 64)
        ((double *)data)[i] = value;
    else if (type->bits == 4)
        set_nibble(data, i,
                   type->is_float ? narrow(type, value) : (uint64_t)(int64_t)saturate(type, value));
    else if (type->bits == 8)
        STORE_BITS(8);
    else if (type->bits == 16)
        STORE_BITS(16);
    else if (type->bits == 32)
        STORE_BITS(32);
    else
        STORE_BITS(64);
}

#define FILE_TYPE(...)

void dtype_load(dtype type, const void *data, int64_t first, int64_t count, double *values) {
    switch (type) {
#define DTYPE(id, ...)                                                                             \
    case DTYPE_##id:                                                                               \
        for (int64_t i = 0; i < count; i++)                                                        \
            values[i] = load_one(&DTYPES[DTYPE_##id], data, first + i);                            \
        break;
#include "base/dtypes.def"
#undef DTYPE
    case DTYPE_COUNT: break;
    }
}

void dtype_store(dtype type, void *data, int64_t first, int64_t count, const double *values) {
    switch (type) {
#define DTYPE(id, ...)                                                                             \
    case DTYPE_##id:                                                                               \
        for (int64_t i = 0; i < count; i++)                                                        \
            store_one(&DTYPES[DTYPE_##id], data, first + i, values[i]);                            \
        break;
#include "base/dtypes.def"
#undef DTYPE
    case DTYPE_COUNT: break;
    }
}

void dtype_store_exactly(dtype type, void *data, int64_t count, const double *values,
                         const uint64_t *bits) {
    dtype_store(type, data, 0, count, values);
    for (int64_t i = 0; bits && dtype_is_wide_integer(type) && i < count; i++)
        if (dtype_decode(&DTYPES[type], bits[i]) == values[i])
            dtype_set_bits(type, data, i, bits[i]);
}

double dtype_get(dtype type, const void *data, int64_t index) {
    double value = 0;
    dtype_load(type, data, index, 1, &value);
    return value;
}

uint64_t dtype_get_bits(dtype type, const void *data, int64_t index) {
    uint64_t bits = 0;
    if (dtype_shares_bytes(type))
        return nibble_at(data, index);
    memcpy(&bits, (const char *)data + dtype_bytes(type, index), DTYPES[type].size);
    return bits;
}

void dtype_set_bits(dtype type, void *data, int64_t index, uint64_t bits) {
    if (dtype_shares_bytes(type))
        set_nibble(data, index, bits);
    else
        memcpy((char *)data + dtype_bytes(type, index), &bits, DTYPES[type].size);
}

double dtype_round(dtype type, double value) {
    _Alignas(8) unsigned char stored[8] = {0};
    dtype_store(type, stored, 0, 1, &value);
    return dtype_get(type, stored, 0);
}

double dtype_decode(const dtype_info *type, uint64_t bits) {
    uint64_t sign = 1ULL << (type->bits - 1);
    if (!type->is_float)
        return type->is_signed ? (double)(int64_t)((bits ^ sign) - sign) : (double)bits;
    if (type->bits < 64)
        return widen(type, (uint32_t)bits);
    double value;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

/* Range and precision */

bool dtype_is_narrow_float(dtype type) {
    return DTYPES[type].is_float && DTYPES[type].mantissa_bits < DTYPES[DTYPE_F32].mantissa_bits;
}

bool dtype_is_coarse(dtype type) {
    return DTYPES[type].is_float && DTYPES[type].bits <= 8;
}

dtype dtype_computed_in(dtype type) {
    return dtype_is_narrow_float(type) && !dtype_is_coarse(type) ? type : DTYPE_F32;
}

double dtype_least(dtype type) {
    const dtype_info *row = &DTYPES[type];
    if (!row->is_float)
        return least_integer(row);
    return row->is_signed ? -dtype_largest(type) : dtype_decode(row, 0);
}

double dtype_largest(dtype type) {
    const dtype_info *row = &DTYPES[type];
    return row->is_float ? dtype_decode(row, first_special(row) - 1) : largest_integer(row);
}

bool dtype_reaches(dtype type, double value) {
    const dtype_info *row = &DTYPES[type];
    if (dtype_has_nan(type))
        return isfinite(dtype_round(type, value));
    if (row->is_float)
        return fabs(value) <= dtype_largest(type) * (1 + row->roundoff / 2);
    if (row->bits == 64) /* its ends are powers of two, once they are in a double */
        return value >= (row->is_signed ? -0x1p63 : 0) &&
               value <= (row->is_signed ? 0x1p63 : 0x1p64);
    return value >= least_integer(row) && value <= largest_integer(row);
}

double dtype_floor(dtype type) {
    return DTYPES[type].is_float ? MAX(ldexp(1, 1 - bias_of(&DTYPES[type])), 1e-30) : 1;
}

double dtype_huge(dtype type) {
    double largest = dtype_largest(type), power = 1;
    if (!DTYPES[type].is_float || largest > 1e30)
        return 1e30;
    while (10 * power <= largest)
        power *= 10;
    return floor(largest / power) * power;
}
