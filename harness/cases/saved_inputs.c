#include "harness/cases/saved_inputs.h"

#include "base/parallel.h"
#include "harness/cases/drawing.h"
#include "harness/cases/own_calls.h"

#include <stdlib.h>

typedef struct {
    const test_case *c;
    op_case view;
    unsigned saved, fixed;
    int64_t rows;
    char *memory;
} forward_pass;

static void save_rows(void *context, int64_t first, int64_t end) {
    const forward_pass *pass = context;
    double *values[MAX_TENSORS] = {0};
    FOR_EACH_TENSOR (i, pass->saved)
        values[i] = op_alloc((end - first) * (pass->c->tensors[i].count / pass->rows));
    pass->c->op->def->forward(&pass->view, first, end, values);
    FOR_EACH_TENSOR (i, pass->saved) {
        const tensor_shape *shape = &pass->c->tensors[i];
        int64_t width = shape->count / pass->rows;
        if (!(pass->fixed & TENSOR_BIT(i)))
            dtype_store(shape->dtype, pass->memory + shape->input_offset, first * width,
                        (end - first) * width, values[i]);
        free(values[i]);
    }
}

/* A thread takes an even number of rows, so that no two share a byte. */
static void save_all(void *context) {
    enum { LEAST_COST_AT_ONCE = 1 << 20, LEAST_ROWS = 64 };
    forward_pass *pass = context;
    double rows_at_once = (double)pass->rows * LEAST_COST_AT_ONCE / MAX(case_cost(pass->c), 1);
    int64_t grain = 2 * (int64_t)(MIN(rows_at_once, (double)pass->rows) / 2);
    parallel_for(pass->rows, MAX(grain, LEAST_ROWS), save_rows, pass);
}

bool saved_inputs_compute(const test_case *c, unsigned fixed, void *memory, tl_error *err) {
    if (!c->op->def->forward)
        return true;
    forward_pass pass = {c, inputs_view(c, memory), 0, fixed, INT64_MAX, memory};
    FOR_EACH_TENSOR (i, c->op->inputs) {
        if (c->op->tensors[i].def->forward == OP_FORWARD_SAVED) {
            pass.saved |= TENSOR_BIT(i);
            pass.rows = MIN(pass.rows, c->tensors[i].count);
        }
    }
    if (!(pass.saved & ~fixed) || !pass.rows)
        return true;
    if (c->op->own)
        return own_call_isolated(c, "forward", save_all, &pass, err);
    save_all(&pass);
    return true;
}
