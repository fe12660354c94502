#include "harness/judge/study.h"

#include "harness/judge/own_evaluation.h"
#include "harness/model/tolerance.h"

#include <stdlib.h>

static bool is_all_whole(const op_input *input) {
    for (int64_t at = 0; at < input->count; at++) {
        double value = dtype_get((dtype)input->type, input->data, at);
        if (value != floor(value))
            return false;
    }
    return true;
}

/* Floats that the op or a file has made whole numbers are masks or indices. */
static unsigned inputs_to_nudge(const expected *base) {
    const test_case *c = base->c;
    bool is_made = c->op->def->adjust_input || python_op_has(c->op->own->host, PYTHON_ADJUST);
    unsigned set = 0;
    FOR_EACH_TENSOR (i, c->op->inputs) {
        bool may_be_whole = c->files[i] || c->op->tensors[i].structure ||
                            (is_made && c->pattern != PATTERN_SATURATED);
        if (DTYPES[c->tensors[i].dtype].is_float &&
            !(may_be_whole && is_all_whole(&base->view.inputs[i])))
            set |= TENSOR_BIT(i);
    }
    return set;
}

/* A suite's own limit is to be held against the same scale as the op's. */
static double usual_limit(const test_case *c, int tensor) {
    test_case usual = *c;
    usual.options.has_error = false;
    tolerance t = tolerance_for(&usual, tensor, NULL);
    return t.exact ? 0 : MAX(t.table, t.honest);
}

static studied_output output_new(const expected *base, const expected *into, int tensor) {
    const tensor_shape *shape = &base->c->tensors[tensor];
    const expected_tensor *kept = &into->tensors[tensor];
    studied_output o = {
        .count = shape->count,
        .dtype = shape->dtype,
        .is_float = DTYPES[shape->dtype].is_float,
        .roundoff =
            DTYPES[shape->dtype == DTYPE_F64 && base->c->dtype == DTYPE_F64 ? DTYPE_F64 : DTYPE_F32]
                .roundoff,
        .limit = usual_limit(base->c, tensor),
        .value = base->tensors[tensor].value,
        .run = op_alloc(shape->count),
        .slope = op_alloc(shape->count),
        .noise = op_alloc(shape->count),
        .jolt = op_alloc(shape->count),
        .scale = op_alloc(shape->count),
        .least = kept->least,
        .most = kept->most,
        .jumps = kept->jumps,
        .shaky = kept->shaky,
        .may_be_nan = kept->may_be_nan};
    for (int64_t at = 0; at < o.count; at++) {
        o.scale[at] = expected_scale(&base->tensors[tensor], at);
        o.least[at] = o.most[at] = o.value[at];
        o.jumps[at] = JUMP_NONE;
        o.shaky[at] = o.may_be_nan[at] = false;
    }
    return o;
}

study study_new(const expected *base, const expected *into) {
    study s = {.base = base,
               .c = base->c,
               .outputs = expected_compared(base),
               .inputs = inputs_to_nudge(base)};
    FOR_EACH_TENSOR (i, s.outputs)
        s.of[i] = output_new(base, into, i);
    return s;
}

void study_free(study *s) {
    FOR_EACH_TENSOR (i, s->outputs) {
        const studied_output *o = &s->of[i];
        free(o->run), free(o->slope), free(o->noise), free(o->jolt), free(o->scale);
    }
}

uint64_t study_key(study *s) {
    return op_mix(s->base->view.seed, s->draws++);
}

static bool run(study *s, const nudge *change, own_evaluation e, tl_error *err) {
    nudge each[MAX_TENSORS];
    e.c = s->c, e.view = s->base->view;
    FOR_EACH_TENSOR (i, change ? s->inputs : 0) {
        bool goes_far = change->tames || change->common != 0;
        each[i] = *change;
        each[i].key = op_mix(change->key, (uint64_t)i);
        if (s->c->op->tensors[i].low)
            each[i].low = s->c->tensors[i].low, each[i].high = s->c->tensors[i].high;
        e.view.inputs[i].probe = goes_far && s->c->op->tensors[i].low ? NULL : &each[i];
    }
    FOR_EACH_TENSOR (i, s->outputs)
        e.whole[i].value = s->of[i].run;
    bool ok = own_evaluate(&e, err);
    FOR_EACH_TENSOR (i, s->outputs)
        for (int64_t at = 0; s->c->tensors[i].role == ROLE_ADDED_TO && at < s->of[i].count; at++)
            s->of[i].run[at] += expected_start(s->base, i, at);
    return ok;
}

bool study_run(study *s, const nudge *change, tl_error *err) {
    return run(s, change, (own_evaluation){0}, err) ||
           (change && error_set(err, "%s, after its inputs were nudged to find a default scale",
                                err->message));
}

bool study_try(study *s, const nudge *change, python_precision given_as) {
    tl_error ignored;
    return run(s, change, (own_evaluation){.precision = given_as, .quiet = true}, &ignored);
}

bool study_compares_nans(study *s) {
    tl_error ignored;
    return !run(s, NULL, (own_evaluation){.quiet = true, .refuses_nans = true}, &ignored);
}
