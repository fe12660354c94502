#include "harness/run/workload.h"

#include "harness/check/inputs.h"

bool workload_is_dear(const test_case *c) {
    return case_cost(c) > 5e8;
}

void workload_init(workload *w) {
    *w = (workload){.drawing = PTHREAD_MUTEX_INITIALIZER, .computing = PTHREAD_MUTEX_INITIALIZER};
}

void workload_select(workload *w, const test_case *c, const input_pins *pins) {
    w->pins = *pins;
    for (size_t i = 0; i < COUNT_OF(w->sets); i++) {
        input_set *set = &w->sets[i];
        expected_free(&set->reference);
        set->c = *c;
        set->c.seed = i == REGION_INPUTS ? c->seed : ~c->seed;
        set->drawn = set->computed = false;
    }
}

void workload_free(workload *w) {
    for (size_t i = 0; i < COUNT_OF(w->sets); i++) {
        expected_free(&w->sets[i].reference);
        shared_region_free(&w->sets[i].memory);
    }
}

const input_set *workload_inputs(workload *w, region_role which, tl_error *err) {
    input_set *set = &w->sets[which];
    pthread_mutex_lock(&w->drawing);
    if (!set->drawn && shared_region_reserve(&set->memory, set->c.input_bytes, err)) {
        inputs_generate(&set->c, &w->pins, set->memory.data);
        set->hash = inputs_digest(&set->c, set->memory.data);
        set->drawn = true;
    }
    bool drawn = set->drawn;
    pthread_mutex_unlock(&w->drawing);
    return drawn ? set : NULL;
}

const expected *workload_expected(workload *w, region_role which) {
    input_set *set = &w->sets[which];
    pthread_mutex_lock(&w->computing);
    if (!set->computed)
        expected_compute(&set->c, set->memory.data, &set->reference);
    set->computed = true;
    pthread_mutex_unlock(&w->computing);
    return &set->reference;
}
