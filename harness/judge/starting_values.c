#include "harness/judge/starting_values.h"

#include "harness/model/old_output.h"

/* Small whole numbers keep an exact result exact. */
static double draw_exact(dtype type, double value, uint64_t random) {
    double start = (double)(1 + (random >> 1 & 1)) * (random & 1 ? -1 : 1);
    if (DTYPES[type].is_float)
        return start;
    bool fits = start >= dtype_least(type) && value + start >= dtype_least(type) &&
                value + start <= dtype_largest(type);
    return fits ? start : value + 1 <= dtype_largest(type) ? 1 : 0;
}

/* From a power of two, so that the last bits of a reference change no input. */
static double draw_near(dtype type, double value, double scale, uint64_t random) {
    double largest = dtype_largest(type);
    double size = scale > 0 && isfinite(scale) ? MAX(scale, dtype_floor(type)) : 1;
    double start = ldexp(1 + op_uniform(random), ilogb(MIN(size, largest / 8)) - 1);
    bool is_negative = fabs(value) > largest / 2 ? value > 0 : random & 1;
    return is_negative ? -start : start;
}

static double factor_of(const test_case *c, int tensor) {
    double factor = old_output_factor(c, tensor);
    return factor != 0 ? factor : 1;
}

static void add_to_tensor(expected *reference, int tensor, void *starts) {
    const tensor_shape *shape = &reference->c->tensors[tensor];
    expected_tensor *e = &reference->tensors[tensor];
    bool exact = tolerance_for(reference->c, tensor, NULL).exact || !DTYPES[shape->dtype].is_float;
    double factor = factor_of(reference->c, tensor);
    /* A start shrinks as its factor grows, and takes its sign, so that their product fits. */
    double share = copysign(ldexp(1, -MAX(ilogb(factor), 0)), factor);
    uint64_t key = op_mix(reference->view.seed, (uint64_t)tensor);
    for (int64_t i = 0; i < shape->count; i++) {
        uint64_t random = op_mix(key, (uint64_t)i);
        double scale = expected_scale(e, i);
        double start = dtype_round(
            shape->dtype, exact ? draw_exact(shape->dtype, e->value[i], random)
                                : share * draw_near(shape->dtype, e->value[i], scale, random));
        dtype_store(shape->dtype, starts, i, 1, &start);
        e->value[i] += factor * start;
        expected_set_scale(e, i, scale + fabs(factor * start));
    }
    e->before = starts;
}

void starting_values_add(expected *reference, void *starts) {
    const test_case *c = reference->c;
    FOR_EACH_TENSOR (i, c->op->outputs)
        if (c->tensors[i].role == ROLE_ADDED_TO)
            add_to_tensor(reference, i, (char *)starts + c->tensors[i].output_offset);
}

bool starting_value_is_lost(const output_view *out, int64_t index) {
    const void *starts = out->reference->tensors[out->tensor].before;
    if (out->reference->c->tensors[out->tensor].role != ROLE_ADDED_TO || !starts)
        return false;
    double sum = dtype_get(out->dtype, out->actual, index) +
                 factor_of(out->reference->c, out->tensor) * dtype_get(out->dtype, starts, index);
    return !output_is_wrong(out, index, output_error(out, index, dtype_round(out->dtype, sum)));
}
