/* Judging a kernel's outputs against a workload: by the op's `verify`, and against its reference.
 */
#include "harness/engine/workload.h"

#include "base/isolate.h"
#include "harness/cases/own_calls.h"
#include "harness/judge/excuses.h"
#include "harness/judge/verify.h"

#include <stdlib.h>

typedef struct {
    const expected *reference;
    const void *outputs;
    const precision *declared;
    comparison found;
} comparing;

static void compare_isolated(void *context) {
    comparing *c = context;
    c->found = compare_outputs(c->reference, c->outputs, c->declared);
    excuses_apply(c->reference, c->outputs, c->declared, &c->found);
}

static bool compare(comparing *c, tl_error *err) {
    const op_spec *op = c->reference->c->op;
    if (!op->own || !op->def->accepts) {
        compare_isolated(c);
        return true;
    }
    comparing *shared = memcpy(isolate_share(sizeof(*c)), c, sizeof(*c));
    bool ok = own_call_isolated(c->reference->c, "accepts", compare_isolated, shared, err);
    c->found = shared->found;
    isolate_unshare(shared, sizeof(*c));
    return ok;
}

/* No limit admits a NaN, though a closer look may show that the pattern is unfair. */
static bool may_pass_with_wider_limits(const comparing *c, own_look look) {
    const test_case *at = c->reference->c;
    bool is_off =
        c->found.wrong || c->found.uncorrelated || (c->found.bias.direction && look == LOOK_BRIEF);
    /* Else a report would show an error as near a limit that is not the whole of it. */
    is_off |=
        look == LOOK_BRIEF && comparison_passes(&c->found) && c->found.error > c->found.limit / 2;
    return at->op->own && is_off &&
           (look == LOOK_BRIEF || c->found.error < INFINITY || case_is_tentative(at));
}

static bool compare_with_reference(workload *w, tensor_set which, comparing *c, tl_error *err) {
    bool ok = compare(c, err) || workload_fail(w, which, err);
    for (own_look look = 0; ok && look < LOOK_COUNT && may_pass_with_wider_limits(c, look);
         look++) {
        ok = (c->reference = workload_look(w, which, look, err)) &&
             (compare(c, err) || workload_fail(w, which, err));
        c->found.look = (int)look + 1;
    }
    return ok;
}

static bool judge(workload *w, tensor_set which, comparing *c, tl_error *err) {
    const expected *reference = c->reference;
    comparison verdict = {0};
    if (expected_verified(reference) &&
        !verify_outputs(reference, c->outputs, which == SET_INPUTS, &verdict, err))
        return workload_fail(w, which, err);
    if ((verdict.wrong && !verdict.is_unfair) ||
        (verdict.is_verified && !expected_compared(reference))) {
        c->found = verdict;
        return true;
    }
    if (!compare_with_reference(w, which, c, err))
        return false;
    if (comparison_passes(&c->found) &&
        (verdict.wrong || verdict.too_weak || (verdict.accepts_zeros && !c->found.too_weak)))
        c->found = verdict;
    return true;
}

bool workload_compare(workload *w, tensor_set which, const void *outputs, const precision *declared,
                      comparison *found, tl_error *err) {
    const input_set *set = &w->sets[which];
    comparing c = {workload_expected(w, which, err), outputs, declared, {0}};
    if (!c.reference)
        return false;
    void *clean = NULL;
    if (set->unused.poisoned & set->c.op->outputs) {
        c.outputs = clean = memcpy(xmalloc(set->c.output_bytes), outputs, set->c.output_bytes);
        unused_clean_outputs(&set->c, &set->unused, set->memory.data, clean);
    }
    bool ok = judge(w, which, &c, err);
    *found = c.found;
    free(clean);
    return ok;
}

const expected *workload_judge_of(const workload *w, tensor_set which, const comparison *found) {
    const input_set *set = &w->sets[which];
    return found->look ? &set->looks[found->look - 1] : &set->reference;
}
