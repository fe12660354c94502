#include "harness/engine/workload.h"

#include "base/isolate.h"
#include "harness/cases/own_calls.h"

bool workload_is_costly(const test_case *c) {
    return case_cost(c) > 5e8;
}

void workload_init(workload *w) {
    *w = (workload){.drawing = PTHREAD_MUTEX_INITIALIZER,
                    .computing = PTHREAD_MUTEX_INITIALIZER,
                    .breaking = PTHREAD_MUTEX_INITIALIZER};
}

void workload_select(workload *w, const test_case *c, const input_pins *pins) {
    w->pins = *pins;
    w->broken = false;
    for (size_t i = 0; i < COUNT_OF(w->sets); i++) {
        input_set *set = &w->sets[i];
        expected_free(&set->reference);
        set->c = *c;
        set->c.seed = i == SET_FRESH_INPUTS ? ~c->seed : c->seed;
        set->changes = (input_changes){.for_splicing = i == SET_TIMED_INPUTS};
        FOR_EACH_TENSOR (j, i == SET_TIMED_INPUTS ? c->op->inputs : 0)
            set->changes.stretches[j].end = c->tensors[j].count;
        set->drawn = set->computed = false;
        /* A later launch needs other values. A user's op may rely on what its files hold. */
        if (i == SET_FRESH_INPUTS && !c->op->own)
            memset(set->c.files, 0, sizeof(set->c.files));
    }
}

void workload_change(workload *w, const input_changes *changes) {
    input_set *set = &w->sets[SET_CHANGED_INPUTS];
    expected_free(&set->reference);
    set->changes = *changes;
    set->drawn = set->computed = false;
}

void workload_free(workload *w) {
    for (size_t i = 0; i < COUNT_OF(w->sets); i++) {
        expected_free(&w->sets[i].reference);
        shared_memory_free(&w->sets[i].memory);
    }
}

const char *workload_problem(const workload *w) {
    return w->broken ? w->why_broken.message : NULL;
}

static bool is_sound(const workload *w, tl_error *err) {
    return !w->broken || error_set_kind(err, ERROR_UNSUPPORTED, "%s", w->why_broken.message);
}

static bool mark_broken(workload *w, tl_error *err) {
    pthread_mutex_lock(&w->breaking);
    if (!w->broken)
        w->why_broken = *err;
    w->broken = true;
    pthread_mutex_unlock(&w->breaking);
    return is_sound(w, err);
}

const input_set *workload_inputs(workload *w, tensor_set which, tl_error *err) {
    input_set *set = &w->sets[which];
    pthread_mutex_lock(&w->drawing);
    if (!set->drawn && is_sound(w, err) &&
        shared_memory_reserve(&set->memory, set->c.input_bytes, err) &&
        (inputs_generate_changed(&set->c, &w->pins, &set->changes, set->memory.data, err) ||
         mark_broken(w, err))) {
        set->hash = inputs_digest(&set->c, set->memory.data);
        set->drawn = true;
    }
    bool drawn = set->drawn;
    pthread_mutex_unlock(&w->drawing);
    return drawn ? set : NULL;
}

const expected *workload_expected(workload *w, tensor_set which, tl_error *err) {
    input_set *set = &w->sets[which];
    pthread_mutex_lock(&w->computing);
    if (!set->computed && is_sound(w, err))
        set->computed = expected_compute(&set->c, set->memory.data, &set->reference, err) ||
                        mark_broken(w, err);
    bool computed = set->computed;
    pthread_mutex_unlock(&w->computing);
    return computed ? &set->reference : NULL;
}

typedef struct {
    const expected *reference;
    const void *outputs;
    const precision *declared;
    comparison found;
} comparing;

static void compare_isolated(void *context) {
    comparing *c = context;
    c->found = compare_outputs(c->reference, c->outputs, c->declared);
}

bool workload_compare(workload *w, tensor_set which, const void *outputs, const precision *declared,
                      comparison *found, tl_error *err) {
    const expected *reference = workload_expected(w, which, err);
    if (!reference)
        return false;
    if (!reference->c->op->own || !reference->c->op->def->accepts) {
        *found = compare_outputs(reference, outputs, declared);
        return true;
    }
    comparing *shared = isolate_share(sizeof(*shared));
    *shared = (comparing){reference, outputs, declared, {0}};
    bool ok = own_call_isolated(reference->c, "accepts", compare_isolated, shared, err) ||
              mark_broken(w, err);
    *found = shared->found;
    isolate_unshare(shared, sizeof(*shared));
    return ok;
}
