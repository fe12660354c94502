#include "backends/sim/arithmetic/formats.h"

#include "backends/sim/arithmetic/operations.h"

typedef struct {
    int exponent_bits, mantissa_bits;
    uint32_t largest, nan;
    bool has_infinity;
} narrow_format;

static const narrow_format FORMATS[TYPE_COUNT] = {
    [TYPE_E4M3] = {4, 3, 0x7e, 0x7f, false},
    [TYPE_E5M2] = {5, 2, 0x7b, 0x7f, true},
    [TYPE_F16] = {5, 10, 0x7bff, NAN_OF_HALF, true},
    [TYPE_BF16] = {8, 7, 0x7f7f, NAN_OF_HALF, true},
    [TYPE_TF32] = {8, 10, 0x3fbff, 0x3ffff, true},
};

enum { TF32_SPARE_BITS = 13 };

static double number_of_e4m3(uint32_t bits) {
    uint32_t size = bits & 0x7f;
    return size == 0x7f ? NAN : 256 * (double)float_of_f16(size << 7 | (bits & 0x80) << 8);
}

double number_of_bits(uint64_t bits, value_type type) {
    uint32_t word = (uint32_t)bits;
    int unused = 64 - TYPES[type].bits;
    switch (type) {
    case TYPE_E4M3: return number_of_e4m3(word);
    case TYPE_E5M2: return float_of_f16(word << 8);
    case TYPE_F16: return float_of_f16(word);
    case TYPE_BF16: return float_of_bf16(word);
    case TYPE_TF32: return float_of_bits(word >> TF32_SPARE_BITS << TF32_SPARE_BITS);
    case TYPE_F32: return float_of_bits(word);
    case TYPE_F64: return double_of_bits(bits);
    default:
        return type_is_signed(type) ? (double)((int64_t)(bits << unused) >> unused)
                                    : (double)(bits << unused >> unused);
    }
}

static double round_size(double size, rounding mode, bool is_negative) {
    switch (mode) {
    case ROUND_NEAREST: return rint(size);
    case ROUND_ZERO: return floor(size);
    default: return (mode == ROUND_DOWN) == is_negative ? ceil(size) : floor(size);
    }
}

static uint32_t encode_size(double size, const narrow_format *format, rounding mode,
                            bool is_negative, bool stays_finite) {
    uint32_t beyond = format->largest + (!stays_finite && format->has_infinity);
    if (isinf(size))
        return beyond;
    int least = 2 - (1 << (format->exponent_bits - 1)), exponent = size ? ilogb(size) : least;
    exponent = exponent < least ? least : exponent;
    double steps = round_size(ldexp(size, format->mantissa_bits - exponent), mode, is_negative);
    uint32_t code = ((uint32_t)(exponent - least) << format->mantissa_bits) + (uint32_t)steps;
    bool rounds_inwards = round_size(0.75, mode, is_negative) == 0;
    return code <= format->largest ? code : rounds_inwards ? format->largest : beyond;
}

uint32_t narrow_bits(double value, value_type type, rounding mode, unsigned flags) {
    const narrow_format *format = &FORMATS[type];
    if (flags & FLAG_SATURATES)
        value = value > 1 ? 1 : value > 0 ? value : 0;
    if (flags & FLAG_RECTIFIES && value <= 0)
        value = 0;
    bool is_negative = signbit(value);
    uint32_t code =
        isnan(value)
            ? format->nan
            : encode_size(fabs(value), format, mode, is_negative, flags & FLAG_STAYS_FINITE) |
                  (uint32_t)is_negative << (format->exponent_bits + format->mantissa_bits);
    return type == TYPE_TF32 ? code << TF32_SPARE_BITS : code;
}
