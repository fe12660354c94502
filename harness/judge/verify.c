#include "harness/judge/verify.h"

#include "harness/judge/error_location.h"
#include "harness/judge/unfit.h"
#include "harness/judge/verify_excuses.h"

#include <inttypes.h>
#include <stdio.h>

/* What the kernel has added, if it adds; and the reference's values, if it leaves the output out.
 */
static void load_output(const answer *a, const void *outputs, int tensor) {
    const tensor_shape *shape = &a->reference->c->tensors[tensor];
    double *values = a->values[tensor];
    if (shape->role == ROLE_LEFT_OUT)
        memcpy(values, a->reference->tensors[tensor].value, (size_t)shape->count * sizeof(double));
    else
        dtype_load(shape->dtype, (const char *)outputs + shape->output_offset, 0, shape->count,
                   values);
    for (int64_t at = 0; shape->role == ROLE_ADDED_TO && at < shape->count; at++)
        values[at] -= expected_start(a->reference, tensor, at);
}

/* A test such as "not too far from" lets NaN through. */
static void reject_needless_nans(const answer *a) {
    const expected *reference = a->reference;
    const test_case *c = reference->c;
    FOR_EACH_TENSOR (
        i, OP_PLAIN_PATTERNS >> reference->view.pattern & 1 ? expected_verified(reference) : 0)
        for (int64_t at = 0; at < c->tensors[i].count; at++)
            if (isnan(a->values[i][at]) && !isnan(reference->tensors[i].value[at]))
                a->right[i][at] = false;
}

static void describe_rejection(const answer *a, int tensor, comparison *found) {
    const test_case *c = a->reference->c;
    int64_t count = c->tensors[tensor].count;
    error_location where = error_location_new(c, tensor);
    text words = {0};
    for (int64_t at = count; at-- > 0;)
        if (!a->right[tensor][at])
            error_location_mark(&where, at), found->worst = at;
    found->tensor = tensor;
    found->wrong = where.count;
    text_printf(&words, "%s: verify() rejects %" PRId64 " of %" PRId64 " elements",
                c->op->tensors[tensor].def->name, where.count, count);
    if (where.count < count) {
        text_append(&words, ", ");
        error_location_describe(&where, &words);
    }
    FOR_EACH_TENSOR (i, expected_verified(a->reference) & ~TENSOR_BIT(tensor))
        if (answer_is_rejected(a, i))
            text_printf(&words, "; also in %s", c->op->tensors[i].def->name);
    string_copy(found->rejection, sizeof(found->rejection), text_string(&words));
    text_free(&words);
    error_location_free(&where);
}

/* A wild index may well crash `verify`. That is the kernel's doing if a tame answer does not. */
static bool blame_crash(const answer *a, comparison *found, tl_error *err) {
    tl_error crash = *err;
    answer_load_reference(a);
    if (!answer_verify(a, false, err))
        return false;
    found->wrong = 1;
    FOR_EACH_TENSOR (i, a->reference->c->op->outputs)
        found->is_unfair |=
            expected_is_spoilt(a->reference, i, 0, a->reference->c->tensors[i].count);
    found->worst = -1;
    snprintf(found->rejection, sizeof(found->rejection), "verify() cannot take its outputs: %s",
             crash.message);
    return true;
}

typedef enum { SPOIL_SLIGHTLY, SPOIL_TO_FIRST, SPOIL_TO_ZERO } spoiling;

/* Floats become 5% too large. Integers move up by one, round the range that they span, so that
 * indices stay valid and distinct, and only a `verify` that looks at the inputs can object. */
static void spoil_slightly(double *values, int64_t count, bool is_float) {
    double least = INFINITY, most = -INFINITY;
    for (int64_t at = 0; at < count; at++)
        least = fmin(least, values[at]), most = fmax(most, values[at]);
    for (int64_t at = 0; at < count; at++) {
        if (is_float)
            values[at] = least == 0 && most == 0 ? 1 : 1.05 * values[at];
        else if (least == most)
            values[at] += least > 0 ? -1 : 1;
        else
            values[at] = values[at] == most ? least : values[at] + 1;
    }
}

/* A crash is no proof: even a `verify` that accepts everything may index with the output. */
static bool rejects_spoilt(const answer *a, const void *outputs, int tensor, spoiling how) {
    const tensor_shape *shape = &a->reference->c->tensors[tensor];
    double *values = a->values[tensor];
    tl_error ignored;
    if (how == SPOIL_SLIGHTLY)
        spoil_slightly(values, shape->count, DTYPES[shape->dtype].is_float);
    for (int64_t at = 0; how != SPOIL_SLIGHTLY && at < shape->count; at++)
        values[at] = how == SPOIL_TO_FIRST ? values[0] : 0;
    bool rejects = verify_fit_rows(a, &ignored) && answer_first_rejected(a) >= 0;
    load_output(a, outputs, tensor);
    return rejects;
}

static bool is_mostly_nonzero(const double *values, int64_t count) {
    enum { TELLING_COUNT = 4096 };
    int64_t nonzero = 0;
    for (int64_t at = 0; at < count; at++)
        nonzero += values[at] != 0;
    return count >= TELLING_COUNT && 4 * nonzero > count;
}

/* On a hard pattern the inputs may all tie, and then only a repeated answer is wrong. */
static void prove(const answer *a, const void *outputs, comparison *found) {
    const test_case *c = a->reference->c;
    bool is_plain = OP_PLAIN_PATTERNS >> c->pattern & 1;
    FOR_EACH_TENSOR (i, expected_verified(a->reference)) {
        if (!rejects_spoilt(a, outputs, i, SPOIL_SLIGHTLY) &&
            (is_plain || !rejects_spoilt(a, outputs, i, SPOIL_TO_FIRST))) {
            found->tensor = i;
            found->too_weak = true;
            return;
        }
        if (c->op->own && is_plain && is_mostly_nonzero(a->values[i], c->tensors[i].count) &&
            !rejects_spoilt(a, outputs, i, SPOIL_TO_ZERO))
            found->tensor = i, found->accepts_zeros = true;
    }
}

/* Whether all is accepted after `by` was added to the negative elements, or else to the others. */
static bool accepts_moved(const answer *a, const void *outputs, int tensor, bool negative,
                          int64_t by) {
    double *values = a->values[tensor];
    int64_t moved = 0;
    tl_error ignored;
    for (int64_t at = 0; at < a->reference->c->tensors[tensor].count; at++)
        if ((values[at] < 0) == negative)
            values[at] += (double)by, moved++;
    bool accepts = moved && verify_fit_rows(a, &ignored) && answer_first_rejected(a) < 0;
    load_output(a, outputs, tensor);
    return accepts;
}

/* Python takes the index -1 for the last. A `verify` that cannot tell any index from the one that
 * is a whole dimension lower has accepted the negative ones for that reason alone. */
static bool wraps_around(const answer *a, const void *outputs, int tensor) {
    const test_case *c = a->reference->c;
    double least = 0, most = 0;
    for (int64_t at = 0; at < c->tensors[tensor].count; at++)
        least = fmin(least, a->values[tensor][at]), most = fmax(most, a->values[tensor][at]);
    FOR_EACH_TENSOR (i, least < 0 ? c->op->inputs : 0) {
        for (int d = 0; d < c->tensors[i].rank; d++) {
            int64_t size = c->tensors[i].dims[d];
            if ((double)size > MAX(most, 1) && (double)size >= -least &&
                accepts_moved(a, outputs, tensor, true, size) &&
                accepts_moved(a, outputs, tensor, false, -size) &&
                rejects_spoilt(a, outputs, tensor, SPOIL_SLIGHTLY))
                return true;
        }
    }
    return false;
}

static bool reject_wrapped_indices(const answer *a, const void *outputs, comparison *found) {
    const test_case *c = a->reference->c;
    FOR_EACH_TENSOR (i, c->op->own && c->op->own->host ? expected_verified(a->reference) : 0) {
        if (DTYPES[c->tensors[i].dtype].is_float || !wraps_around(a, outputs, i))
            continue;
        found->tensor = i;
        for (int64_t at = c->tensors[i].count; at-- > 0;)
            if (a->values[i][at] < 0)
                found->wrong++, found->worst = at;
        snprintf(found->rejection, sizeof(found->rejection),
                 "%s: %" PRId64 " of %" PRId64 " indices are negative, and verify() accepts them "
                 "only because Python counts those from the end",
                 c->op->tensors[i].def->name, found->wrong, c->tensors[i].count);
        return true;
    }
    return false;
}

static bool judge(const answer *a, const void *outputs, bool proves, comparison *found,
                  tl_error *err) {
    if (!verify_fit_rows(a, err))
        return blame_crash(a, found, err);
    reject_needless_nans(a);
    int rejected = answer_first_rejected(a);
    if (rejected >= 0) {
        describe_rejection(a, rejected, found);
        found->is_unfair = rejection_is_unfair(a);
    } else if (proves && !reject_wrapped_indices(a, outputs, found)) {
        prove(a, outputs, found);
    }
    return true;
}

bool verify_outputs(const expected *reference, const void *outputs, bool proves, comparison *found,
                    tl_error *err) {
    answer a = answer_new(reference);
    *found = (comparison){.tensor = tensor_from(expected_verified(reference), 0),
                          .is_verified = true,
                          .error = NAN,
                          .limit = NAN,
                          .correlation = NAN,
                          .least_correlation = NAN};
    FOR_EACH_TENSOR (i, reference->c->op->outputs) {
        const tensor_shape *shape = &reference->c->tensors[i];
        load_output(&a, outputs, i);
        if (dtype_is_wide_integer(shape->dtype))
            a.bits[i] = (const void *)((const char *)outputs + shape->output_offset);
    }
    bool ok = judge(&a, outputs, proves, found, err);
    answer_free(&a);
    return ok;
}
