#include "harness/cases/unused.h"

#include "base/isolate.h"
#include "harness/cases/inputs.h"
#include "harness/cases/own_calls.h"
#include "harness/model/case_strides.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const test_case *c;
    op_case view;
    bool *marks[MAX_TENSORS]; /* in shared memory, like `work` */
    op_work *work;
} question;

static bool has_python(const test_case *c, python_function function) {
    return c->op->own && python_op_has(c->op->own->host, function);
}

bool unused_is_declared(const test_case *c) {
    return c->op->def->unused || has_python(c, PYTHON_UNUSED);
}

bool unused_is_sought(const test_case *c) {
    bool has_integer = false;
    FOR_EACH_TENSOR (i, c->op->inputs)
        has_integer |= !DTYPES[c->tensors[i].dtype].is_float;
    return has_integer && c->op->own && !op_is_problem(c->op) && !unused_is_declared(c) &&
           c->pattern == PATTERN_NORMAL;
}

static question question_new(const test_case *c, const void *inputs) {
    question q = {.c = c, .view = inputs_view(c, inputs)};
    own_call_check_reads(c, &q.view);
    return q;
}

static void mark_in_c(void *context) {
    const question *q = context;
    FOR_EACH_TENSOR (i, q->c->op->inputs)
        q->c->op->def->unused(&q->view, i, q->marks[i]);
}

static bool mark_in_python(const question *q, tl_error *err) {
    const test_case *c = q->c;
    python_call call = {.function = PYTHON_UNUSED, .c = c, .view = &q->view};
    FOR_EACH_TENSOR (i, c->op->inputs)
        call.tensors[i] = op_alloc(c->tensors[i].count);
    bool ok = own_call_python(&call, err);
    FOR_EACH_TENSOR (i, c->op->inputs) {
        for (int64_t at = 0; ok && call.given & TENSOR_BIT(i) && at < c->tensors[i].count; at++)
            q->marks[i][at] = call.tensors[i][at] != 0;
        free(call.tensors[i]);
    }
    return ok;
}

static double poison_of(const test_case *c, int tensor, bool is_finite) {
    const tensor_shape *shape = &c->tensors[tensor];
    if (DTYPES[shape->dtype].is_float)
        return is_finite || !dtype_has_nan(shape->dtype) ? dtype_huge(shape->dtype) : NAN;
    if (!c->op->tensors[tensor].low)
        return dtype_largest(shape->dtype);
    double under = MIN(shape->low, 0) - 1;
    return is_finite || under < dtype_least(shape->dtype) ? shape->high + 1 : under;
}

static double stand_in_of(const test_case *c, int tensor) {
    const tensor_shape *shape = &c->tensors[tensor];
    return c->op->tensors[tensor].low ? fmax(shape->low, fmin(0, shape->high)) : 0;
}

int64_t unused_fill(const tensor_shape *shape, const bool *marks, double value, void *inputs) {
    int64_t filled = 0;
    for (int64_t at = 0; at < shape->count; at++)
        if (marks[at])
            dtype_store(shape->dtype, (char *)inputs + shape->input_offset, at, 1, &value),
                filled++;
    return filled;
}

void unused_poison_marked(const test_case *c, int tensor, const bool *marks, bool is_finite,
                          void *inputs, unused_elements *out) {
    const tensor_shape *shape = &c->tensors[tensor];
    bool repeats = case_distinct_share(c, tensor) < 1; /* an unused element may be a used one too */
    if (repeats || !memchr(marks, true, (size_t)shape->count))
        return;
    if (!out->usable) {
        out->mapped_bytes = c->input_bytes;
        out->usable = memcpy(isolate_share(c->input_bytes), inputs, c->input_bytes);
    }
    unused_fill(shape, marks, stand_in_of(c, tensor), out->usable);
    int64_t count = unused_fill(shape, marks, poison_of(c, tensor, is_finite), inputs);
    int passes = c->op->outputs & TENSOR_BIT(tensor) ? 2 : 1;
    out->poisoned |= TENSOR_BIT(tensor);
    out->unused_bytes += passes * (double)shape->bytes * (double)count / (double)shape->count;
}

bool unused_poison(const test_case *c, unsigned pinned, bool is_finite, void *inputs,
                   unused_elements *out, tl_error *err) {
    *out = (unused_elements){0};
    if (!unused_is_declared(c))
        return true;
    question q = question_new(c, inputs);
    FOR_EACH_TENSOR (i, c->op->inputs)
        q.marks[i] = isolate_share((size_t)c->tensors[i].count);
    bool ok =
        c->op->def->unused ? own_call_c(c, "unused", mark_in_c, &q, err) : mark_in_python(&q, err);
    FOR_EACH_TENSOR (i, c->op->inputs) {
        if (ok && !(pinned & TENSOR_BIT(i)))
            unused_poison_marked(c, i, q.marks[i], is_finite, inputs, out);
        isolate_unshare(q.marks[i], (size_t)c->tensors[i].count);
    }
    return ok;
}

void unused_free(unused_elements *found) {
    isolate_unshare(found->usable, found->mapped_bytes);
    *found = (unused_elements){0};
}

static bool is_same(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

void unused_clean_outputs(const test_case *c, const unused_elements *found, const void *inputs,
                          void *outputs) {
    FOR_EACH_TENSOR (i, found->poisoned & c->op->outputs) {
        const tensor_shape *shape = &c->tensors[i];
        const char *given = (const char *)inputs + shape->input_offset;
        const char *usable = (const char *)found->usable + shape->input_offset;
        char *actual = (char *)outputs + shape->output_offset;
        for (int64_t at = 0; at < shape->count; at++) {
            double before = dtype_get(shape->dtype, given, at);
            double stand_in = dtype_get(shape->dtype, usable, at);
            if (!is_same(before, stand_in) && is_same(dtype_get(shape->dtype, actual, at), before))
                dtype_store(shape->dtype, actual, at, 1, &stand_in);
        }
    }
}

static void count_in_c(void *context) {
    const question *q = context;
    q->c->op->def->count_work(&q->view, q->work);
}

static bool count_in_python(const question *q, python_function function, double *amount,
                            tl_error *err) {
    python_call call = {.function = function, .c = q->c, .view = &q->view, .amount = *amount};
    bool ok = !has_python(q->c, function) || own_call_python(&call, err);
    *amount = call.amount;
    return ok;
}

bool unused_count_work(const test_case *c, const unused_elements *found, const void *inputs,
                       op_work *out, tl_error *err) {
    question q = question_new(c, found->usable ? found->usable : inputs);
    *out = (op_work){c->flops, c->bytes - (c->op->bytes ? 0 : found->unused_bytes)};
    if (!c->op->def->count_work)
        return count_in_python(&q, PYTHON_FLOPS, &out->flops, err) &&
               count_in_python(&q, PYTHON_BYTES, &out->bytes, err);
    q.work = memcpy(isolate_share(sizeof(*out)), out, sizeof(*out));
    bool ok = own_call_c(c, "count_work", count_in_c, &q, err);
    *out = *q.work;
    isolate_unshare(q.work, sizeof(*out));
    return ok &&
           ((out->flops >= 0 && out->bytes >= 0 && isfinite(out->flops + out->bytes)) ||
            error_set(err, "%s: count_work() must give finite numbers of at least 0", c->op->name));
}
