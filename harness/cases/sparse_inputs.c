#include "harness/cases/sparse_inputs.h"

#include "harness/cases/input_traits.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_IN_A_STRUCTURE = 1 << 22 }; /* elements, for it is drawn whole */

bool inputs_can_be_sparse(const test_case *c) {
    for (int i = 0; i < c->op->tensor_count; i++)
        if (c->tensors[i].is_strided ||
            (c->op->tensors[i].structure && c->tensors[i].count > MOST_IN_A_STRUCTURE))
            return false;
    return !inputs_depend_on_each_other(c);
}

sparse_inputs sparse_inputs_new(const test_case *c, const input_pins *pins, void *memory) {
    sparse_inputs in = {c, pins, memory, {0}};
    FOR_EACH_TENSOR (i, c->op->inputs)
        in.drawn[i] = xcalloc(c->tensors[i].bytes / SPARSE_PAGE / 8 + 1, 1);
    return in;
}

void sparse_inputs_free(sparse_inputs *in) {
    for (int i = 0; i < MAX_TENSORS; i++)
        free(in->drawn[i]);
}

bool sparse_inputs_is_drawn(const sparse_inputs *in, int tensor, size_t page) {
    return in->drawn[tensor][page / 8] >> page % 8 & 1;
}

void sparse_inputs_draw(sparse_inputs *in, int tensor, size_t page) {
    const tensor_shape *shape = &in->c->tensors[tensor];
    if (sparse_inputs_is_drawn(in, tensor, page))
        return;
    in->drawn[tensor][page / 8] |= (unsigned char)(1U << page % 8);
    if (in->c->op->tensors[tensor].structure && !(in->pins->pinned & TENSOR_BIT(tensor)))
        memset(in->drawn[tensor], 0xFF, shape->bytes / SPARSE_PAGE / 8 + 1);
    int64_t first = dtype_count(shape->dtype, page * SPARSE_PAGE);
    int64_t end = MIN(dtype_count(shape->dtype, (page + 1) * SPARSE_PAGE), shape->count);
    inputs_generate_part(in->c, in->pins, tensor, first, end, in->memory);
}

/* The input's `probe` points to the sparse inputs. */
static void draw_and_read(const op_input *input, int64_t first, int64_t count, double *values) {
    sparse_inputs *in = (sparse_inputs *)input->probe;
    dtype type = (dtype)input->type;
    FOR_EACH_TENSOR (i, in->c->op->inputs) {
        if (input->data != in->memory + in->c->tensors[i].input_offset || !in->c->tensors[i].count)
            continue;
        size_t end = CEIL_DIV(dtype_bytes(type, first + count), SPARSE_PAGE);
        for (size_t page = dtype_bytes(type, first / 2 * 2) / SPARSE_PAGE; page < end; page++)
            sparse_inputs_draw(in, i, page);
    }
    dtype_load(type, input->data, first, count, values);
}

op_case sparse_inputs_view(sparse_inputs *in) {
    op_case view = inputs_view(in->c, in->memory);
    FOR_EACH_TENSOR (i, in->c->op->inputs) {
        view.inputs[i].probe = in;
        view.inputs[i].read = draw_and_read;
    }
    return view;
}
