#include "harness/judge/verify_call.h"

#include "base/isolate.h"
#include "base/parallel.h"
#include "harness/cases/own_calls.h"

#include <fenv.h>
#include <stdlib.h>

answer answer_new(const expected *reference) {
    answer a = {.reference = reference};
    FOR_EACH_TENSOR (i, reference->c->op->outputs) {
        a.values[i] = op_alloc(reference->c->tensors[i].count);
        a.right[i] = isolate_share((size_t)reference->c->tensors[i].count);
    }
    return a;
}

void answer_free(answer *a) {
    FOR_EACH_TENSOR (i, a->reference->c->op->outputs) {
        free(a->values[i]);
        isolate_unshare(a->right[i], (size_t)a->reference->c->tensors[i].count);
    }
}

void answer_load_reference(const answer *a) {
    const expected *reference = a->reference;
    FOR_EACH_TENSOR (i, reference->c->op->outputs)
        for (int64_t at = 0; at < reference->c->tensors[i].count; at++)
            a->values[i][at] =
                dtype_round(reference->c->tensors[i].dtype,
                            reference->tensors[i].value[at] - expected_start(reference, i, at));
}

bool answer_is_rejected(const answer *a, int tensor) {
    return memchr(a->right[tensor], false, (size_t)a->reference->c->tensors[tensor].count);
}

int answer_first_rejected(const answer *a) {
    const tensor_shape *shapes = a->reference->c->tensors;
    int first = -1;
    FOR_EACH_TENSOR (i, expected_verified(a->reference)) {
        if (!answer_is_rejected(a, i))
            continue;
        if (!DTYPES[shapes[i].dtype].is_float)
            return i;
        first = first < 0 ? i : first;
    }
    return first;
}

/* Elements [first, end) of an output of 64-bit integers, else NULL. Spoilt values stay spoilt. */
static uint64_t *exact_bits(const answer *a, int tensor, int64_t first, int64_t end) {
    dtype type = a->reference->c->tensors[tensor].dtype;
    if (!dtype_is_wide_integer(type))
        return NULL;
    uint64_t *bits = xcalloc((size_t)(end - first), sizeof(*bits));
    dtype_store_exactly(type, bits, end - first, a->values[tensor] + first,
                        a->bits[tensor] ? a->bits[tensor] + first : NULL);
    return bits;
}

static void verify_rows(void *context, int64_t first, int64_t end) {
    const answer *a = context;
    const test_case *c = a->reference->c;
    op_case view = a->reference->view;
    op_answer pieces[OP_MAX_TENSORS] = {{0}};
    own_call_check_reads(c, &view);
    FOR_EACH_TENSOR (i, c->op->outputs) {
        int64_t start = first * (c->tensors[i].count / c->rows);
        pieces[c->op->tensors[i].output_slot] =
            (op_answer){a->values[i] + start, a->right[i] + start,
                        exact_bits(a, i, start, end * (c->tensors[i].count / c->rows))};
    }
    feclearexcept(FE_INVALID);
    c->op->def->verify(&view, first, end, pieces);
    if (a->refuses_nans && fetestexcept(FE_INVALID))
        isolate_fail("made a NaN");
    for (int slot = 0; slot < c->op->output_count; slot++)
        free((void *)pieces[slot].bits);
}

static void verify_in_c(void *context) {
    const answer *a = context;
    const test_case *c = a->reference->c;
    FOR_EACH_TENSOR (i, c->op->outputs)
        memset(a->right[i], 0, (size_t)c->tensors[i].count);
    parallel_for(c->rows, expected_grain(c), verify_rows, context);
}

static bool verify_in_python(const answer *a, bool quiet, tl_error *err) {
    const test_case *c = a->reference->c;
    python_call call = {.function = PYTHON_VERIFY,
                        .c = c,
                        .view = &a->reference->view,
                        .quiet = quiet,
                        .refuses_nans = a->refuses_nans};
    FOR_EACH_TENSOR (i, c->op->outputs)
        call.tensors[i] = memcpy(op_alloc(c->tensors[i].count), a->values[i],
                                 (size_t)c->tensors[i].count * sizeof(double));
    FOR_EACH_TENSOR (i, c->op->outputs)
        call.bits[i] = exact_bits(a, i, 0, c->tensors[i].count);
    bool ok = own_call_python(&call, err);
    FOR_EACH_TENSOR (i, c->op->outputs) {
        for (int64_t at = 0; at < c->tensors[i].count; at++)
            a->right[i][at] = call.tensors[i][at] != 0;
        free(call.tensors[i]);
        free(call.bits[i]);
    }
    return ok;
}

bool answer_verify(const answer *a, bool quiet, tl_error *err) {
    const test_case *c = a->reference->c;
    return c->op->def->verify ? own_call_c(c, "verify", verify_in_c, (void *)a, err)
                              : verify_in_python(a, quiet, err);
}
