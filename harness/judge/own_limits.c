#include "harness/judge/own_limits.h"

#include "base/isolate.h"
#include "harness/judge/allowances.h"
#include "harness/judge/default_scale.h"
#include "harness/judge/infinities.h"
#include "harness/judge/jumps.h"
#include "harness/judge/narrow_run.h"
#include "harness/judge/non_finite.h"
#include "harness/judge/own_evaluation.h"

typedef struct {
    const expected *base;
    own_look look;
    bool stays_near; /* to the case's inputs, for the reference has crashed on others */
    expected out;
} looking;

/* A library may split its sums among threads in another way each time. */
static bool has_changed(const studied_output *o) {
    double largest = 0;
    for (int64_t at = 0; at < o->count; at++)
        largest = isfinite(o->value[at]) ? MAX(largest, fabs(o->value[at])) : largest;
    for (int64_t at = 0; at < o->count; at++)
        if (fabs(o->run[at] - o->value[at]) > 1e-10 * MAX(largest, 1e-3) ||
            isnan(o->run[at]) != isnan(o->value[at]))
            return true;
    return false;
}

/* A few random elements often come out the same. */
static bool check_steady(study *s, tl_error *err) {
    enum { FEW_ELEMENTS = 64, MOST_CALLS = 12 };
    int64_t calls = MIN(1 + FEW_ELEMENTS / MAX(expected_elements(s->c), 1), MOST_CALLS);
    for (; calls > 0; calls--) {
        if (!study_run(s, NULL, err))
            return false;
        FOR_EACH_TENSOR (i, s->outputs) {
            if (!has_changed(&s->of[i]))
                continue;
            error_set(err,
                      "gives another %s each time that it is called, so no kernel can match it; "
                      "judge a random output with verify()",
                      s->c->op->tensors[i].def->name);
            own_blame_reference(s->c, err);
            err->kind = ERROR_UNSTEADY;
            return false;
        }
    }
    return true;
}

static bool look_briefly(study *s, tl_error *err) {
    enum { LINES = 2, POINTS = 2 };
    if (!check_steady(s, err) || !default_scale_measure(s, LINES, POINTS, err))
        return false;
    narrow_run_in_own_types(s, false);
    return true;
}

static bool look_closely(study *s, looking *l, tl_error *err) {
    enum { LINES = 8, POINTS = 4 };
    if (!default_scale_measure(s, LINES, POINTS, err))
        return false;
    if (!l->stays_near)
        jumps_find(s);
    allowances_add(s, l->stays_near);
    self_agreement in_f32 = narrow_run_in_f32(s);
    l->out.is_unfair = in_f32 != AGREES && case_is_tentative(s->c);
    narrow_run_in_own_types(s, in_f32 != BREAKS_DOWN);
    l->out.is_unfair |= non_finite_study(s);
    infinities_study(s);
    return true;
}

static bool take_look(void *context, tl_error *err) {
    looking *l = context;
    study s = study_new(l->base, &l->out);
    bool ok = l->look == LOOK_BRIEF ? look_briefly(&s, err) : look_closely(&s, l, err);
    default_scale_keep_epsilons(&s);
    FOR_EACH_TENSOR (i, s.outputs)
        for (int64_t at = 0; at < s.of[i].count; at++) {
            expected_set_scale(&l->out.tensors[i], at, s.of[i].scale[at]);
            l->out.tensors[i].flat[at] = s.of[i].slope[at] == 0;
        }
    study_free(&s);
    return ok;
}

/* Three doubles an element: the least and the most, and one for its scale and its marks. */
static void share_arrays(expected *e) {
    e->shared_bytes = 3 * (size_t)expected_elements(e->c) * sizeof(double);
    double *at = e->shared = isolate_share(e->shared_bytes);
    FOR_EACH_TENSOR (i, expected_compared(e)) {
        int64_t count = e->c->tensors[i].count;
        expected_tensor *t = &e->tensors[i];
        t->least = at, t->most = at + count;
        t->scale = (void *)(at + 2 * count);
        t->jumps = (void *)(t->scale + count);
        t->shaky = (void *)(t->jumps + count);
        t->flat = t->shaky + count;
        t->may_be_nan = t->flat + count;
        at += 3 * count;
    }
}

bool own_limits_find(const expected *base, own_look look, expected *out, tl_error *err) {
    looking l = {.base = base, .look = look, .out = *base};
    l.out.borrows = true;
    share_arrays(&l.out);
    bool ok = own_take_step(base->c, &base->view, take_look, &l, sizeof(l), err);
    if (!ok && look == LOOK_CLOSE && !base->c->op->own->host) {
        l.stays_near = true;
        ok = own_take_step(base->c, &base->view, take_look, &l, sizeof(l), err);
    }
    *out = l.out;
    return ok;
}
