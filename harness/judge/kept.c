#include "harness/judge/kept.h"

enum { STRETCH = 1024 };

/* Wider integers may be lengths or indices, with which other values would change what is written.
 */
static bool can_vary(const tensor_shape *shape) {
    return DTYPES[shape->dtype].is_float || DTYPES[shape->dtype].bits <= 8;
}

static unsigned updated_tensors(const test_case *c) {
    return c->op->inputs & c->op->outputs;
}

/* Unmarks the elements where `after` differs from `before`. Returns whether any mark is left. */
static bool unmark_changed(const tensor_shape *shape, const void *before,
                           const expected_tensor *after, bool *kept) {
    const double *values = after->value;
    double old[STRETCH];
    bool any = false;
    for (int64_t first = 0; first < shape->count; first += STRETCH) {
        int64_t length = MIN(STRETCH, shape->count - first);
        dtype_load(shape->dtype, before, first, length, old);
        for (int64_t i = first; i < first + length; i++) {
            kept[i] &= values[i] == old[i - first] || (isnan(values[i]) && isnan(old[i - first]));
            kept[i] &= !expected_needs_bits(after, i) ||
                       after->bits[i] == dtype_get_bits(shape->dtype, before, i);
            any |= kept[i];
        }
    }
    return any;
}

bool kept_mark(expected *e, const void *inputs) {
    bool is_in_doubt = false;
    FOR_EACH_TENSOR (i, updated_tensors(e->c)) {
        const tensor_shape *shape = &e->c->tensors[i];
        expected_tensor *tensor = &e->tensors[i];
        tensor->before = (const char *)inputs + shape->input_offset;
        tensor->kept = memset(xmalloc((size_t)shape->count + 1), true, (size_t)shape->count);
        is_in_doubt |=
            unmark_changed(shape, tensor->before, tensor, tensor->kept) && can_vary(shape);
    }
    return is_in_doubt;
}

/* A float keeps its sign and shrinks, so that it stays a variance or a probability. */
static double other_value(const tensor_shape *shape, double value, uint64_t random) {
    if (!DTYPES[shape->dtype].is_float)
        return value > shape->low ? value - 1 : value + 1;
    double other = dtype_round(shape->dtype, value * (0.5 + 0.2 * op_uniform(random)));
    return isfinite(other) && other != value ? other : value == 0.5 ? 1 : 0.5;
}

void kept_vary(const test_case *c, void *inputs) {
    double values[STRETCH];
    FOR_EACH_TENSOR (tensor, updated_tensors(c)) {
        const tensor_shape *shape = &c->tensors[tensor];
        char *data = (char *)inputs + shape->input_offset;
        uint64_t key = op_mix(c->seed, (uint64_t)tensor);
        for (int64_t first = 0; can_vary(shape) && first < shape->count; first += STRETCH) {
            int64_t length = MIN(STRETCH, shape->count - first);
            dtype_load(shape->dtype, data, first, length, values);
            for (int64_t i = 0; i < length; i++)
                values[i] = other_value(shape, values[i], op_mix(key, (uint64_t)(first + i)));
            dtype_store(shape->dtype, data, first, length, values);
        }
    }
}

void kept_confirm(expected *e, const expected *other, const void *varied) {
    FOR_EACH_TENSOR (i, updated_tensors(e->c))
        unmark_changed(&e->c->tensors[i], (const char *)varied + e->c->tensors[i].input_offset,
                       &other->tensors[i], e->tensors[i].kept);
}

static bool has_changed(dtype type, const void *before, const void *after, int64_t index) {
    return dtype_get_bits(type, before, index) != dtype_get_bits(type, after, index) &&
           !(dtype_get(type, before, index) == 0 && dtype_get(type, after, index) == 0);
}

int64_t kept_count_changed(const expected *e, int tensor, const void *actual, int64_t *first) {
    const tensor_shape *shape = &e->c->tensors[tensor];
    const expected_tensor *t = &e->tensors[tensor];
    int64_t count = 0;
    for (int64_t i = 0; t->kept && i < shape->count; i++)
        if (t->kept[i] && has_changed(shape->dtype, t->before, actual, i) && !count++)
            *first = i;
    return count;
}
