#include "harness/judge/own_evaluation.h"

#include "base/isolate.h"
#include "base/parallel.h"
#include "harness/cases/own_calls.h"
#include "harness/judge/expected.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Doubles on either side of what `compute` may write. */
enum { MARGIN = 64 };

static const char *const PARTS[] = {"value", "scale", "noise", "bits"};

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

static void compute_piece(const own_evaluation *e, int64_t first, int64_t end) {
    const op_spec *op = e->c->op;
    op_output pieces[OP_MAX_TENSORS] = {{0}};
    FOR_EACH_TENSOR (i, op->outputs) {
        int64_t count = (end - first) * (e->c->tensors[i].count / e->c->rows);
        pieces[op->tensors[i].output_slot] = (op_output){
            alloc_with_margins(count), alloc_with_margins(count),
            op->def->has_noise ? alloc_with_margins(count) : NULL,
            dtype_is_wide_integer(e->c->tensors[i].dtype) ? (void *)alloc_with_margins(count)
                                                          : NULL};
    }
    op->def->compute(&e->view, first, end, pieces);
    FOR_EACH_TENSOR (i, op->outputs) {
        const op_output *piece = &pieces[op->tensors[i].output_slot], *whole = &e->whole[i];
        double *from[] = {piece->value, piece->scale, piece->noise, (void *)piece->bits};
        double *to[] = {whole->value, whole->scale, whole->noise, (void *)whole->bits};
        int64_t width = e->c->tensors[i].count / e->c->rows, count = (end - first) * width;
        for (size_t part = 0; part < COUNT_OF(from); part++) {
            if (!from[part])
                continue;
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

static bool evaluate_in_python(own_evaluation *e, tl_error *err) {
    python_call call = {.function = PYTHON_REFERENCE,
                        .c = e->c,
                        .view = &e->view,
                        .precision = e->precision,
                        .quiet = e->quiet,
                        .refuses_nans = e->refuses_nans};
    FOR_EACH_TENSOR (i, e->c->op->outputs)
        call.tensors[i] = e->whole[i].value, call.bits[i] = e->whole[i].bits;
    bool ok = own_call_python(&call, err);
    e->given = call.given, e->verified = call.verified;
    return ok;
}

bool own_evaluate(own_evaluation *e, tl_error *err) {
    const op_spec *op = e->c->op;
    own_call_check_reads(e->c, &e->view);
    if (op->own->host)
        return evaluate_in_python(e, err);
    e->given = op->def->compute ? op->outputs : 0, e->verified = op->verified;
    if (op->def->compute)
        parallel_for(e->c->rows, expected_grain(e->c), compute_halves, e);
    return true;
}

typedef struct {
    const test_case *c;
    const op_case *view;
    own_step *step;
    bool ok;
    tl_error err;
    max_align_t context[];
} shared_step;

static void step_isolated(void *context) {
    shared_step *s = context;
    /* The harness shares the inputs' mapping, so a write would reach the kernels. */
    if (mprotect((void *)s->view->inputs[0].data, s->c->input_bytes, PROT_READ) != 0)
        isolate_fail("could not be kept from writing to its inputs: %s", strerror(errno));
    s->ok = s->step(s->context, &s->err);
}

bool own_take_step(const test_case *c, const op_case *view, own_step *step, void *context,
                   size_t bytes, tl_error *err) {
    if (c->op->own->host)
        return step(context, err);
    shared_step *s = isolate_share(sizeof(*s) + bytes);
    s->c = c, s->view = view, s->step = step;
    memcpy(s->context, context, bytes);
    bool ended = own_call_isolated(c, "compute", step_isolated, s, err), ok = ended && s->ok;
    if (ended && !ok)
        *err = s->err;
    memcpy(context, s->context, bytes);
    isolate_unshare(s, sizeof(*s) + bytes);
    return ok;
}

bool own_blame_reference(const test_case *c, tl_error *err) {
    return own_call_blame(c, c->op->own->host ? "reference" : "compute", err);
}
