#include "backends/sim/instructions/combining.h"

#include "backends/sim/arithmetic/formats.h"

combination take_combination(builder *b) {
    int found = take_one_of(
        b, WORDS("add", "mul", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"));
    b->is_lacking |= found < 0;
    return (combination)MAX(found, 0);
}

static uint64_t bits_of_number(double value, value_type type) {
    return type == TYPE_F64   ? bits_of_double(value)
           : type == TYPE_F32 ? bits_of_result((float)value)
                              : narrow_bits(value, type, ROUND_NEAREST, 0);
}

static uint64_t combine_reals(combination how, value_type type, uint64_t old, uint64_t given) {
    value_type element = TYPES[type].element;
    int bits = TYPES[element].bits;
    if (element != type)
        return combine_reals(how, element, old, given) |
               combine_reals(how, element, old >> bits, given >> bits) << bits;
    double a = number_of_bits(old, type), b = number_of_bits(given, type);
    switch (how) {
    case COMBINE_ADD: return bits_of_number(a + b, type);
    case COMBINE_MUL: return bits_of_number(a * b, type);
    case COMBINE_MIN: return bits_of_number(lesser_of(a, b), type);
    default: return bits_of_number(greater_of(a, b), type);
    }
}

static uint64_t top_bit_if_signed(value_type type) {
    return type_is_signed(type) ? (uint64_t)1 << (TYPES[type].bits - 1) : 0;
}

uint64_t combine(combination how, value_type type, uint64_t old, uint64_t given) {
    if (type_is_real(type) && how <= COMBINE_MAX)
        return combine_reals(how, type, old, given);
    bool is_less = (old ^ top_bit_if_signed(type)) < (given ^ top_bit_if_signed(type));
    switch (how) {
    case COMBINE_ADD: return old + given;
    case COMBINE_MUL: return old * given;
    case COMBINE_MIN: return is_less ? old : given;
    case COMBINE_MAX: return is_less ? given : old;
    case COMBINE_AND: return old & given;
    case COMBINE_OR: return old | given;
    case COMBINE_XOR: return old ^ given;
    case COMBINE_INC: return old >= given ? 0 : old + 1;
    case COMBINE_DEC: return !old || old > given ? given : old - 1;
    default: return given;
    }
}

uint64_t combination_identity(combination how, value_type type) {
    uint64_t ones = TYPES[type].bits > 32 ? UINT64_MAX : UINT32_MAX;
    bool is_real = type_is_real(type);
    switch (how) {
    case COMBINE_MUL: return is_real ? bits_of_number(1, type) : 1;
    case COMBINE_MIN:
        return is_real ? bits_of_number(INFINITY, type) : ones ^ top_bit_if_signed(type);
    case COMBINE_MAX: return is_real ? bits_of_number(-INFINITY, type) : top_bit_if_signed(type);
    case COMBINE_AND: return ones;
    default: return 0;
    }
}
