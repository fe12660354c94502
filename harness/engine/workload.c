#include "harness/engine/workload.h"

#include "harness/cases/input_digest.h"
#include "harness/cases/input_traits.h"
#include "harness/judge/starting_values.h"
#include "harness/judge/unread.h"

#include <string.h>

bool workload_is_costly(const test_case *c) {
    return case_cost(c) > 5e8;
}

void workload_init(workload *w) {
    *w = (workload){.drawing = PTHREAD_MUTEX_INITIALIZER,
                    .computing = PTHREAD_MUTEX_INITIALIZER,
                    .breaking = PTHREAD_MUTEX_INITIALIZER};
}

static void forget(input_set *set) {
    expected_free(&set->reference);
    for (own_look look = 0; look < LOOK_COUNT; look++)
        expected_free(&set->looks[look]);
    unused_free(&set->unused);
    set->drawn = set->computed = set->unfit = false;
}

void workload_select(workload *w, const test_case *c, const input_pins *pins) {
    w->pins = *pins;
    w->broken = false;
    w->origin = NULL;
    w->holds_changes = w->has_shift_steps = false;
    for (size_t i = 0; i < COUNT_OF(w->sets); i++) {
        input_set *set = &w->sets[i];
        forget(set);
        set->c = *c;
        FOR_EACH_TENSOR (j, pins->added_to | pins->left_out)
            set->c.tensors[j].role = pins->added_to & TENSOR_BIT(j) ? ROLE_ADDED_TO : ROLE_LEFT_OUT;
        set->c.seed = i == SET_FRESH_INPUTS ? ~c->seed : c->seed;
        set->changes = (input_changes){.for_splicing = i == SET_TIMED_INPUTS};
        FOR_EACH_TENSOR (j, i == SET_TIMED_INPUTS ? c->op->inputs : 0)
            set->changes.stretches[j].end = c->tensors[j].count;
        /* A later launch needs other values. A user's op may rely on what its files hold. */
        if (i == SET_FRESH_INPUTS && !c->op->own)
            memset(set->c.files, 0, sizeof(set->c.files));
    }
}

static bool input_pins_equal(const input_pins *a, const input_pins *b) {
    digest one = {0}, other = {0};
    digest_add(&one, a, sizeof(*a));
    digest_add(&other, b, sizeof(*b));
    return digest_equal(one, other);
}

bool workload_holds(const workload *w, const test_case *c, const input_pins *pins) {
    const test_case *held = &w->sets[SET_INPUTS].c;
    return held->op == c->op && !w->broken && held->tentative_patterns == c->tentative_patterns &&
           digest_equal(case_digest(held), case_digest(c)) && input_pins_equal(&w->pins, pins);
}

void workload_branch(workload *w, const workload *from) {
    workload_select(w, &from->sets[SET_INPUTS].c, &from->pins);
    w->origin = &from->sets[SET_INPUTS];
}

void workload_change(workload *w, const input_changes *changes) {
    input_set *set = &w->sets[SET_CHANGED_INPUTS];
    forget(set);
    set->changes = *changes;
}

bool workload_change_slightly(workload *w, int tensor, slight_change change) {
    input_set *set = &w->sets[SET_CHANGED_INPUTS];
    const int which[] = {tensor, (int)change};
    if (!slight_change_apply(&set->c, &w->pins, tensor, change, set->memory.data))
        return false;
    forget(set);
    set->drawn = true;
    digest_add(&set->hash, which, sizeof(which));
    return true;
}

void workload_free(workload *w) {
    for (size_t i = 0; i < COUNT_OF(w->sets); i++) {
        forget(&w->sets[i]);
        shared_memory_free(&w->sets[i].memory);
    }
}

const char *workload_problem(const workload *w) {
    return w->broken ? w->why_broken.message : NULL;
}

static bool is_sound(workload *w, const input_set *set, tl_error *err) {
    pthread_mutex_lock(&w->breaking);
    bool sound = !w->broken && !set->unfit;
    if (w->broken)
        error_set_kind(err, ERROR_UNSUPPORTED, "%s", w->why_broken.message);
    else if (set->unfit)
        *err = set->why_unfit;
    pthread_mutex_unlock(&w->breaking);
    return sound;
}

/* An op need not take a pattern that it has not asked for. */
bool workload_fail(workload *w, tensor_set which, tl_error *err) {
    input_set *set = &w->sets[which];
    pthread_mutex_lock(&w->breaking);
    if (case_is_tentative(&set->c) && err->kind != ERROR_UNSTEADY) {
        set->why_unfit = *err;
        if (err->kind != ERROR_UNFIT)
            error_set_kind(&set->why_unfit, ERROR_UNFIT,
                           "the op cannot take the pattern '%s'; --pattern %s shows why",
                           PATTERN_NAMES[set->c.pattern], PATTERN_NAMES[set->c.pattern]);
        set->unfit = true;
    } else if (!w->broken) {
        w->why_broken = *err;
        w->broken = true;
    }
    pthread_mutex_unlock(&w->breaking);
    return is_sound(w, set, err);
}

/* NaN shows an unused element that is multiplied by 0, and a huge value one that wins a max().
 * Those that the op does not declare are sought in the one set from which no other is made. */
static bool poison(const workload *w, tensor_set which, input_set *set, tl_error *err) {
    bool is_fresh = which == SET_FRESH_INPUTS;
    bool ok = unused_poison(&set->c, w->pins.pinned, is_fresh, set->memory.data, &set->unused, err);
    if (ok && is_fresh)
        unread_poison(&set->c, w->pins.pinned, set->memory.data, &set->unused);
    return ok;
}

static bool draw(const workload *w, tensor_set which, input_set *set, tl_error *err) {
    void *inputs = set->memory.data;
    bool ok =
        inputs_generate_changed(&set->c, &w->pins, &set->changes, inputs, err) &&
        poison(w, which, set, err) &&
        (which != SET_INPUTS || unused_count_work(&set->c, &set->unused, inputs, &set->work, err));
    if (ok)
        set->hash = inputs_digest(&set->c, inputs);
    return ok;
}

/* These are drawn many times for a case, and mostly differ in a few elements. */
static bool draw_changed(workload *w, input_set *set, tl_error *err) {
    const test_case *c = &set->c;
    input_changes held = w->holds_changes ? w->held : (input_changes){0};
    bool amends = w->origin && inputs_can_amend(c, &held, &set->changes);
    if (amends && !w->holds_changes)
        memcpy(set->memory.data, w->origin->memory.data, c->input_bytes);
    w->held = set->changes;
    w->holds_changes = true;
    set->hash = w->origin ? w->origin->hash : (digest){0};
    digest_add(&set->hash, set->changes.stretches, sizeof(set->changes.stretches));
    digest_add(&set->hash, &set->changes.turn, sizeof(set->changes.turn));
    return amends ? inputs_amend(c, &w->pins, &held, &set->changes, set->memory.data, err)
                  : inputs_generate_changed(c, &w->pins, &set->changes, set->memory.data, err) &&
                        poison(w, SET_CHANGED_INPUTS, set, err);
}

/* Outputs that are added to start at 0 for the case's own inputs, which are then judged as strictly
 * as any. For other inputs they hold values, which are made from the reference. */
static bool start_outputs(workload *w, tensor_set which, tl_error *err) {
    input_set *set = &w->sets[which];
    if (!w->pins.added_to)
        return true;
    char *starts = set->memory.data + starting_values_offset(&set->c);
    memset(starts, 0, set->c.output_bytes);
    if (which != SET_FRESH_INPUTS && which != SET_TIMED_INPUTS)
        return true;
    if (!workload_expected(w, which, err))
        return false;
    starting_values_add(&set->reference, starts);
    digest sum = tensor_digest(starts, set->c.output_bytes);
    digest_add(&set->hash, &sum, sizeof(sum));
    return true;
}

const input_set *workload_inputs(workload *w, tensor_set which, tl_error *err) {
    input_set *set = &w->sets[which];
    size_t bytes = set->c.input_bytes + (w->pins.added_to ? set->c.output_bytes : 0);
    pthread_mutex_lock(&w->drawing);
    if (!set->drawn && is_sound(w, set, err) && shared_memory_reserve(&set->memory, bytes, err))
        set->drawn =
            ((which == SET_CHANGED_INPUTS ? draw_changed(w, set, err) : draw(w, which, set, err)) ||
             workload_fail(w, which, err)) &&
            start_outputs(w, which, err);
    bool drawn = set->drawn;
    pthread_mutex_unlock(&w->drawing);
    return drawn ? set : NULL;
}

const size_t *workload_shift_steps(workload *w) {
    const input_set *set = &w->sets[SET_INPUTS];
    pthread_mutex_lock(&w->drawing);
    if (!w->has_shift_steps)
        FOR_EACH_TENSOR (i, set->c.op->inputs)
            w->shift_steps[i] = inputs_shift_step(&set->c, i, set->memory.data);
    w->has_shift_steps = true;
    pthread_mutex_unlock(&w->drawing);
    return w->shift_steps;
}

const expected *workload_expected(workload *w, tensor_set which, tl_error *err) {
    input_set *set = &w->sets[which];
    const void *inputs = set->unused.usable ? set->unused.usable : set->memory.data;
    pthread_mutex_lock(&w->computing);
    if (!set->computed && is_sound(w, set, err))
        set->computed =
            expected_compute(&set->c, inputs, &set->reference, err) || workload_fail(w, which, err);
    bool computed = set->computed;
    pthread_mutex_unlock(&w->computing);
    return computed ? &set->reference : NULL;
}

const expected *workload_look(workload *w, tensor_set which, own_look look, tl_error *err) {
    input_set *set = &w->sets[which];
    expected *wider = &set->looks[look];
    pthread_mutex_lock(&w->computing);
    if (!wider->c && is_sound(w, set, err) && !own_limits_find(&set->reference, look, wider, err)) {
        expected_free(wider);
        workload_fail(w, which, err);
    }
    bool found = wider->c;
    pthread_mutex_unlock(&w->computing);
    return found ? wider : NULL;
}
