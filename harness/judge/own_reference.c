#include "harness/judge/own_reference.h"

#include "base/isolate.h"
#include "base/parallel.h"
#include "harness/cases/inputs.h"
#include "harness/cases/own_calls.h"
#include "harness/judge/default_scale.h"
#include "harness/load/python_op.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Doubles on either side of what `compute` may write. */
enum { MARGIN = 64 };

/* One call of the reference, on all rows. Arrays are indexed like the case's tensors; `scale` and
 * `noise` are NULL where they are not wanted. */
typedef struct {
    const test_case *c;
    const op_case *view;
    op_output whole[MAX_TENSORS];
} evaluation;

static const char *const PARTS[] = {"value", "scale", "noise"};

static double *alloc_with_margins(int64_t count) {
    double *block = op_alloc(count + 2 * MARGIN);
    memset(block, 0xA5, MARGIN * sizeof(double));
    memset(block + MARGIN + count, 0xA5, MARGIN * sizeof(double));
    return block + MARGIN;
}

static bool margins_are_intact(const double *array, int64_t count) {
    const unsigned char *before = (const void *)(array - MARGIN),
                        *after = (const void *)(array + count);
    unsigned changed = 0;
    for (size_t i = 0; i < MARGIN * sizeof(double); i++)
        changed |= (before[i] ^ 0xA5U) | (after[i] ^ 0xA5U);
    return !changed;
}

static void compute_piece(const evaluation *e, int64_t first, int64_t end) {
    const op_spec *op = e->c->op;
    op_output pieces[OP_MAX_TENSORS] = {{0}};
    FOR_EACH_TENSOR (i, op->outputs) {
        int64_t count = (end - first) * (e->c->tensors[i].count / e->c->rows);
        pieces[op->tensors[i].output_slot] =
            (op_output){alloc_with_margins(count), alloc_with_margins(count),
                        op->def->has_noise ? alloc_with_margins(count) : NULL};
    }
    op->def->compute(e->view, first, end, pieces);
    FOR_EACH_TENSOR (i, op->outputs) {
        const op_output *piece = &pieces[op->tensors[i].output_slot], *whole = &e->whole[i];
        double *from[] = {piece->value, piece->scale, piece->noise};
        double *to[] = {whole->value, whole->scale, whole->noise};
        int64_t width = e->c->tensors[i].count / e->c->rows, count = (end - first) * width;
        for (size_t part = 0; part < COUNT_OF(from) && from[part]; part++) {
            if (!margins_are_intact(from[part], count))
                isolate_fail("wrote outside the %s of %s, which holds only rows [%" PRId64
                             ", %" PRId64 "), from index 0",
                             PARTS[part], op->tensors[i].def->name, first, end);
            if (to[part])
                memcpy(to[part] + first * width, from[part], (size_t)count * sizeof(double));
            free(from[part] - MARGIN);
        }
    }
}

/* Always in two, so that even small cases show a reference that takes `first` for 0. */
static void compute_halves(void *context, int64_t first, int64_t end) {
    int64_t middle = first + (end - first) / 2;
    if (middle > first)
        compute_piece(context, first, middle);
    compute_piece(context, middle, end);
}

static bool call_python(const evaluation *e, python_function function, tl_error *err) {
    double *results[MAX_TENSORS];
    for (int i = 0; i < MAX_TENSORS; i++)
        results[i] = function == PYTHON_SCALE ? e->whole[i].scale : e->whole[i].value;
    return python_op_call(e->c->op->own->host, function, e->c, e->view, own_call_seconds(e->c),
                          results, err) ||
           own_call_blame(e->c, function == PYTHON_SCALE ? "scale" : "reference", err);
}

/* A C op is isolated by now, and fails by ending its process. */
static bool evaluate(evaluation *e, tl_error *err) {
    if (e->c->op->own->host)
        return call_python(e, PYTHON_REFERENCE, err);
    parallel_for(e->c->rows, expected_grain(e->c), compute_halves, e);
    return true;
}

/* Every read of a user's reference comes through here. */
static void read_checked(const op_input *input, int64_t first, int64_t count, double *values) {
    if (first < 0 || count < 0 || first > input->count - count)
        isolate_fail("read %" PRId64 " elements from index %" PRId64
                     " of an input that has %" PRId64,
                     count, first, input->count);
    dtype_load((dtype)input->type, input->data, first, count, values);
    if (input->probe)
        default_scale_nudge(input->probe, first, count, values);
}

/* Gives the outputs in the set `bare` the default scale. */
static bool probe(const evaluation *plain, unsigned bare, tl_error *err) {
    const test_case *c = plain->c;
    op_case view = *plain->view;
    evaluation nudged = {c, &view, {{0}}};
    bool ok = true;
    for (unsigned left = bare; left; left &= left - 1)
        nudged.whole[__builtin_ctz(left)].value = op_alloc(c->tensors[__builtin_ctz(left)].count);
    for (uint64_t round = 0; ok && round < SCALE_PROBES; round++) {
        FOR_EACH_TENSOR (i, c->op->inputs)
            if (DTYPES[c->tensors[i].dtype].is_float)
                view.inputs[i].probe = op_mix(view.seed, round * MAX_TENSORS + (uint64_t)i) | 1;
        ok = evaluate(&nudged, err) ||
             error_set(err, "%s, after its inputs were nudged to find a default scale",
                       err->message);
        for (int i = 0; ok && i < MAX_TENSORS; i++)
            if (bare >> i & 1)
                default_scale_add(&plain->whole[i], nudged.whole[i].value, c->tensors[i].count);
    }
    for (unsigned left = bare; left; left &= left - 1) {
        default_scale_finish(&plain->whole[__builtin_ctz(left)], &c->tensors[__builtin_ctz(left)]);
        free(nudged.whole[__builtin_ctz(left)].value);
    }
    return ok;
}

/* The outputs that are judged by a scale, and got none. */
static unsigned outputs_without_scale(const evaluation *e) {
    const test_case *c = e->c;
    unsigned bare = 0;
    FOR_EACH_TENSOR (i, c->op->outputs) {
        int64_t at = 0;
        while (at < c->tensors[i].count && e->whole[i].scale[at] == 0)
            at++;
        if (at == c->tensors[i].count && DTYPES[c->tensors[i].dtype].is_float)
            bare |= 1U << i;
    }
    return c->op->def->tolerance.error > 0 || c->options.has_error ? bare : 0;
}

/* Values are compared as doubles, which hold no larger integers apart. */
static bool check_integers(const evaluation *e, tl_error *err) {
    const test_case *c = e->c;
    FOR_EACH_TENSOR (i, c->op->outputs) {
        for (int64_t at = 0; !DTYPES[c->tensors[i].dtype].is_float && at < c->tensors[i].count;
             at++) {
            if (fabs(e->whole[i].value[at]) >= 0x1p53) {
                error_set(err,
                          "gave %s an integer of 2^53 or more, which cannot be checked exactly",
                          c->op->tensors[i].def->name);
                return own_call_blame(c, c->op->own->host ? "reference" : "compute", err);
            }
        }
    }
    return true;
}

static bool compute_all(const expected *out, tl_error *err) {
    const test_case *c = out->c;
    const op_spec *op = c->op;
    op_case view = out->view;
    evaluation plain = {c, &view, {{0}}};
    FOR_EACH_TENSOR (i, op->inputs)
        view.inputs[i].read = read_checked;
    FOR_EACH_TENSOR (i, op->outputs)
        plain.whole[i] = (op_output){out->tensors[i].value, op_alloc(c->tensors[i].count),
                                     op->def->has_noise ? op_alloc(c->tensors[i].count) : NULL};
    bool ok =
        evaluate(&plain, err) && check_integers(&plain, err) &&
        (!python_op_has(op->own->host, PYTHON_SCALE) || call_python(&plain, PYTHON_SCALE, err));
    unsigned bare = ok ? outputs_without_scale(&plain) : 0;
    ok = ok && (!bare || probe(&plain, bare, err));
    FOR_EACH_TENSOR (i, op->outputs) {
        expected_keep(&plain.whole[i], c->tensors[i].count, &out->tensors[i], 0);
        free(plain.whole[i].scale);
        free(plain.whole[i].noise);
    }
    return ok;
}

static void compute_isolated(void *context) {
    const expected *out = context;
    tl_error err;
    /* The inputs start a mapping that the harness shares, so a write would reach the kernels. */
    if (mprotect((void *)out->view.inputs[0].data, out->c->input_bytes, PROT_READ) != 0)
        isolate_fail("could not be kept from writing to its inputs: %s", strerror(errno));
    if (!compute_all(out, &err))
        isolate_fail("%s", err.message);
}

bool own_reference_compute(expected *out, tl_error *err) {
    return out->c->op->own->host ? compute_all(out, err)
                                 : own_call_isolated(out->c, "compute", compute_isolated, out, err);
}
