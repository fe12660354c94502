#include "harness/cases/range_values.h"

#include "harness/load/own_op.h"

/* Tiny values lie between these powers of two. The cube of the least is still a normal f32. */
enum { TINY_FROM = -8, TINY_TO = -40 };

bool range_values_apply(const test_case *c, int tensor) {
    const tensor_spec *t = &c->op->tensors[tensor];
    return c->op->own && (c->op->own->default_patterns & RANGE_PATTERNS) >> c->pattern & 1 &&
           t->low && t->def->role == OP_DATA && DTYPES[c->tensors[tensor].dtype].is_float;
}

/* Rounding must not take an end out of the range, as it would take 0.999 to 1 in bf16. */
static double round_inwards(dtype type, double end, double other) {
    end = fmax(-dtype_largest(type), fmin(end, dtype_largest(type)));
    double rounded = dtype_round(type, end), step = (other > end ? 1 : -1) * fabs(rounded - end);
    while ((rounded - end) * step < 0 && fabs(step) < fabs(other - end)) {
        rounded = dtype_round(type, end + step);
        step *= 2;
    }
    return rounded;
}

range_ends range_values_ends(const tensor_shape *shape) {
    return (range_ends){round_inwards(shape->dtype, shape->low, shape->high),
                        round_inwards(shape->dtype, shape->high, shape->low)};
}

static double clamp(range_ends ends, double value) {
    return fmax(ends.low, fmin(value, ends.high));
}

double range_values_draw(range_ends ends, op_pattern pattern, double plain, uint64_t random) {
    double span = ends.high - ends.low, share = op_uniform(random), least = clamp(ends, 0);
    uint64_t choice = op_mix(random, 1);
    if (pattern == PATTERN_TINY) {
        bool is_below = least == ends.high || (least > ends.low && choice & 1);
        double fraction = 1 + op_uniform(choice);
        double size =
            MIN(span, 1) * ldexp(fraction, TINY_FROM + (int)(share * (TINY_TO - TINY_FROM)));
        return clamp(ends, is_below ? least - size : least + size);
    }
    if (pattern == PATTERN_SATURATED && choice % 3)
        return choice % 3 == 1 ? ends.low : ends.high;
    return pattern == PATTERN_ZEROS && plain == 0 ? least : ends.low + span * share;
}
