#include "harness/judge/own_reference.h"

#include "harness/cases/own_calls.h"
#include "harness/judge/own_evaluation.h"
#include "harness/judge/unfit.h"

#include <stdlib.h>

static bool call_scale(const own_evaluation *e, tl_error *err) {
    python_call call = {.function = PYTHON_SCALE, .c = e->c, .view = &e->view};
    FOR_EACH_TENSOR (i, e->c->op->outputs)
        call.tensors[i] = e->whole[i].scale;
    return !python_op_has(e->c->op->own->host, PYTHON_SCALE) || own_call_python(&call, err);
}

static bool has_any(const double *values, int64_t count) {
    for (int64_t at = 0; at < count; at++)
        if (values[at] != 0)
            return true;
    return false;
}

static bool check_integers(const own_evaluation *e, int tensor, tl_error *err) {
    const tensor_shape *shape = &e->c->tensors[tensor];
    const op_output *whole = &e->whole[tensor];
    for (int64_t at = 0; !DTYPES[shape->dtype].is_float && at < shape->count; at++) {
        if (fabs(whole->value[at]) >= LEAST_INEXACT_INTEGER &&
            !bits_hold_value(shape->dtype, whole->bits, whole->value, at) &&
            !expected_is_unfit(e->c, tensor, whole->value[at])) {
            error_set(
                err,
                "gave %s an integer of 2^53 or more as a real, which cannot be checked exactly; %s",
                e->c->op->tensors[tensor].def->name,
                e->c->op->own->host ? "return integers" : "use op_set_integer or op_set_unsigned");
            return own_blame_reference(e->c, err);
        }
    }
    return true;
}

/* Most elements that are not finite are left out, so others must remain. */
static bool check_fit(const expected *out, tl_error *err) {
    FOR_EACH_TENSOR (i, expected_judged(out))
        for (int64_t at = 0; at < out->c->tensors[i].count; at++)
            if (!expected_is_unfit_at(out, i, at) || expected_demands_infinity(out, i, at))
                return true;
    return !expected_has_unfit(out) ||
           error_set_kind(err, ERROR_UNFIT, "the reference is not finite on the pattern '%s'",
                          PATTERN_NAMES[out->c->pattern]);
}

/* Whether the output is that input, as far as its own type reaches. */
static bool is_cast_of(const own_evaluation *e, int output, int input) {
    enum { TELLING_COUNT = 16 };
    const tensor_shape *to = &e->c->tensors[output], *from = &e->c->tensors[input];
    int64_t alike = 0;
    if (to->role != ROLE_WRITTEN || to->count != from->count || !DTYPES[to->dtype].is_float ||
        !DTYPES[from->dtype].is_float || DTYPES[to->dtype].roundoff <= DTYPES[from->dtype].roundoff)
        return false;
    for (int64_t at = 0; at < to->count; at++) {
        double given = dtype_get(from->dtype, e->view.inputs[input].data, at);
        if (fabs(given) <= dtype_largest(to->dtype) && given != e->whole[output].value[at])
            return false;
        alike += given < 0 && given > -1; /* where no activation leaves its input as it is */
    }
    return alike >= TELLING_COUNT / 4 && to->count >= TELLING_COUNT;
}

static bool compute_all(void *context, tl_error *err) {
    expected *out = context;
    const test_case *c = out->c;
    own_evaluation plain = {.c = c, .view = out->view};
    FOR_EACH_TENSOR (i, c->op->outputs)
        plain.whole[i] = (op_output){out->tensors[i].value, op_alloc(c->tensors[i].count),
                                     c->op->def->has_noise ? op_alloc(c->tensors[i].count) : NULL,
                                     out->tensors[i].bits};
    bool ok = own_evaluate(&plain, err) && call_scale(&plain, err);
    out->given = plain.given, out->verified = plain.verified;
    ok = ok && check_fit(out, err);
    FOR_EACH_TENSOR (i, c->op->outputs) {
        ok = ok && check_integers(&plain, i, err);
        FOR_EACH_TENSOR (input, ok && !c->op->tensors[i].def->ties ? c->op->inputs : 0)
            out->casts |= is_cast_of(&plain, i, input) ? TENSOR_BIT(i) : 0;
        out->scaled |= has_any(plain.whole[i].scale, c->tensors[i].count) ? TENSOR_BIT(i) : 0;
        expected_keep(&plain.whole[i], c->tensors[i].count, &out->tensors[i], 0);
        free(plain.whole[i].scale);
        free(plain.whole[i].noise);
    }
    return ok;
}

bool own_reference_compute(expected *out, tl_error *err) {
    return own_take_step(out->c, &out->view, compute_all, out, sizeof(*out), err);
}
