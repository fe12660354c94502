#include "harness/cases/narrow_values.h"

enum { FEW_VALUES = 16, WIDEST_SPREAD = 127 };

bool narrow_values_apply(const test_case *c, int input) {
    dtype type = c->tensors[input].dtype;
    dtype usual = tensor_type(c->op, &(tensor_types){0}, c->dtype, input);
    return dtype_is_coarse(type) || (!DTYPES[type].is_float && DTYPES[usual].is_float);
}

/* For a type that is only an exponent, which scales other values. */
static double power_of_two(op_pattern pattern, uint64_t random) {
    if (pattern == PATTERN_SATURATED)
        return 1;
    if (pattern == PATTERN_EXACT)
        return 1 + (double)(op_mix(random, 1) % 2);
    int reach = OP_PLAIN_PATTERNS >> pattern & 1 ? 3 : 8;
    int exponent = (int)(op_mix(random, 1) % (uint64_t)(2 * reach + 1)) - reach;
    return ldexp(1, exponent);
}

void narrow_values_spread(dtype type, op_pattern pattern, const op_stretch *stretch) {
    const dtype_info *row = &DTYPES[type];
    double largest = MIN(dtype_largest(type), row->bits <= 8 ? INFINITY : WIDEST_SPREAD);
    bool is_exponent = row->is_float && !row->mantissa_bits;
    if (!is_exponent && (pattern == PATTERN_EXACT ||
                         (row->is_float && (pattern == PATTERN_TIES || largest > FEW_VALUES))))
        return;
    double factor = pattern == PATTERN_NORMAL ? largest / 3 : row->is_float ? largest : largest + 1;
    for (int64_t i = 0; i < stretch->count; i++) {
        double *value = &stretch->values[i];
        if (is_exponent)
            *value = isnan(*value) ? *value : power_of_two(pattern, stretch->random[i]);
        else if (row->is_bool)
            *value = *value != 0 && op_mix(stretch->random[i], 1) % 2;
        else
            *value = (row->is_signed ? *value : fabs(*value)) * factor;
    }
}

void narrow_values_saturate(dtype type, const op_stretch *stretch) {
    double least = dtype_least(type), largest = dtype_largest(type);
    bool has_infinity = DTYPES[type].specials == SPECIALS_IEEE;
    for (double *value = stretch->values; value < stretch->values + stretch->count; value++)
        if (!isnan(*value) && !(isinf(*value) && has_infinity))
            *value = MIN(MAX(*value, least), largest);
}
