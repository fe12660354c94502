#include "harness/cases/input_traits.h"

#include "harness/load/python_op.h"
#include "harness/model/case_files.h"
#include "reference/far_end.h"

enum { STRETCH = 1024 };

bool inputs_are_adjusted(const test_case *c) {
    return c->op->own && python_op_has(c->op->own->host, PYTHON_ADJUST);
}

bool inputs_have_structure(const test_case *c) {
    const struct python_op *host = c->op->own ? c->op->own->host : NULL;
    bool found = c->op->def->unused || c->op->def->count_work ||
                 python_op_has(host, PYTHON_UNUSED) || python_op_has(host, PYTHON_FLOPS) ||
                 python_op_has(host, PYTHON_BYTES);
    FOR_EACH_TENSOR (i, c->op->inputs)
        found |= c->op->tensors[i].structure != STRUCTURE_NONE;
    return found;
}

bool inputs_must_reach_far(const test_case *c) {
    bool found = false;
    for (int i = 0; i < c->op->tensor_count; i++)
        found |= is_vast(c->tensors[i].count);
    return found;
}

bool input_must_stay_whole(const test_case *c, int tensor) {
    return c->op->tensors[tensor].structure || c->op->tensors[tensor].def->forward ||
           ((inputs_have_structure(c) || op_is_problem(c->op)) &&
            !DTYPES[c->tensors[tensor].dtype].is_float);
}

static bool is_finite(const tensor_shape *shape, const char *data) {
    double values[STRETCH], sum = 0;
    for (int64_t first = 0; first < shape->count && sum == 0; first += STRETCH) {
        int64_t length = MIN(STRETCH, shape->count - first);
        dtype_load(shape->dtype, data, first, length, values);
        for (int64_t i = 0; i < length; i++)
            sum += isfinite(values[i]) ? 0 : 1;
    }
    return sum == 0;
}

bool inputs_depend_on_each_other(const test_case *c) {
    return inputs_are_adjusted(c) || case_has_files(c) || c->op->def->forward;
}

size_t inputs_shift_step(const test_case *c, int tensor, const void *memory) {
    enum { VECTOR_BYTES = 16 };
    const tensor_shape *shape = &c->tensors[tensor];
    bool is_float = DTYPES[shape->dtype].is_float;
    if (inputs_are_adjusted(c) || input_must_stay_whole(c, tensor) || c->files[tensor] ||
        shape->is_strided || (c->op->own && c->op->def->adjust_input) ||
        (is_float && !is_finite(shape, (const char *)memory + shape->input_offset)))
        return 0;
    /* The built-in ops' integers are packed blocks, which only a row's end surely does not cut. */
    bool elements_are_alike = OP_PLAIN_PATTERNS >> c->pattern & 1 && (is_float || c->op->own);
    if (elements_are_alike)
        return VECTOR_BYTES;
    return shape->rank > 1 ? dtype_bytes(shape->dtype, shape->dims[shape->rank - 1]) : 0;
}
