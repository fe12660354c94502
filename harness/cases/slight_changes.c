#include "harness/cases/slight_changes.h"

#include "harness/cases/input_traits.h"

enum { STRETCH = 1024 };
/* Far past the limits of f32, and under the tolerances that people compare with. */
static const double LEAST_SCALING = 0x1p-12, LAST_PLACES = 2;

bool slight_changes_fit(const test_case *c) {
    return OP_PLAIN_PATTERNS >> c->pattern & 1 && !inputs_depend_on_each_other(c) &&
           !inputs_have_structure(c) && !(c->op->own && c->op->def->adjust_input);
}

/* Of two neighbours that differ; in sign too, if that is what will change. */
static bool change_pair(double *values, int64_t count, slight_change change) {
    for (double *pair = values; pair + 1 < values + count; pair++) {
        double first = pair[0], second = pair[1];
        if (first == second || !isfinite(first + second) ||
            (change == SLIGHT_SIGN && first * second >= 0))
            continue;
        pair[0] = change == SLIGHT_SIGN ? -first : second;
        pair[1] = change == SLIGHT_SIGN ? second : first;
        return true;
    }
    return false;
}

bool slight_change_apply(const test_case *c, const input_pins *pins, int tensor,
                         slight_change change, void *memory) {
    const tensor_shape *shape = &c->tensors[tensor];
    char *data = (char *)memory + shape->input_offset;
    if (!DTYPES[shape->dtype].is_float || shape->is_strided || pins->pinned >> tensor & 1 ||
        dtype_is_coarse(shape->dtype) || !shape->count)
        return false;
    if (change == SLIGHT_SCALE) {
        double by = fmax(LEAST_SCALING, ldexp(LAST_PLACES, -DTYPES[shape->dtype].mantissa_bits));
        dtype_scale(shape->dtype, data, shape->count, 1 - by);
        return true;
    }
    /* Each case has another place, so that no sample of the elements covers them all. */
    uint64_t key = op_mix(op_mix(c->seed, (uint64_t)c->elements), (uint64_t)change);
    int64_t first = (int64_t)(key % (uint64_t)MAX(shape->count - 1, 1));
    int64_t length = MIN(STRETCH, shape->count - first);
    double values[STRETCH];
    dtype_load(shape->dtype, data, first, length, values);
    if (!change_pair(values, length, change))
        return false;
    dtype_store(shape->dtype, data, first, length, values);
    return true;
}
