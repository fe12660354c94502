/* A case's inputs and expected outputs, made once, when the first device needs them. */
#pragma once

#include "harness/cases/inputs.h"
#include "harness/cases/slight_changes.h"
#include "harness/cases/unused.h"
#include "harness/engine/worker_client.h"
#include "harness/judge/compare.h"
#include "harness/judge/own_limits.h"

#include <pthread.h>
#include <stdatomic.h>

/* One draw of the inputs. */
typedef struct {
    test_case c;
    input_changes changes;
    shared_memory memory; /* kept from case to case */
    bool drawn, computed;
    digest hash; /* of the bytes; for SET_CHANGED_INPUTS, of what decides them */
    unused_elements unused;
    op_work work; /* of SET_INPUTS alone */
    expected reference;
    expected looks[LOOK_COUNT]; /* for a user's op; each has no case until it is needed */
    bool unfit;                 /* the op cannot judge these inputs; `why_unfit` says so */
    tl_error why_unfit;
} input_set;

typedef struct {
    pthread_mutex_t drawing, computing, breaking;
    input_pins pins;
    atomic_bool broken; /* a file or a user's op has failed; `why_broken` says how */
    tl_error why_broken;
    input_set sets[SET_OUTPUTS]; /* by their tensor_set */
    /* SET_CHANGED_INPUTS starts as a copy of `origin`, if there is one, and is then amended. */
    const input_set *origin;
    input_changes held;
    bool holds_changes, has_shift_steps;
    size_t shift_steps[MAX_TENSORS];
} workload;

/* Whether a case's reference costs enough to be worth making ahead, or avoiding. */
bool workload_is_costly(const test_case *c);

void workload_init(workload *w);
/* Forgets the last case. No other thread may be using the workload. */
void workload_select(workload *w, const test_case *c, const input_pins *pins);
/* Whether this is the selected case already, so that what has been made for it can serve again. */
bool workload_holds(const workload *w, const test_case *c, const input_pins *pins);
/* Selects the case of `from`, whose SET_INPUTS has been drawn and stays so while changes are made.
 */
void workload_branch(workload *w, const workload *from);
void workload_free(workload *w);
/* Says what SET_CHANGED_INPUTS holds from now on. No other thread may be using the workload. */
void workload_change(workload *w, const input_changes *changes);
/* Adds to what it holds, once that is drawn, as slight_change_apply does. workload_change may not
 * follow. */
bool workload_change_slightly(workload *w, int tensor, slight_change change);

/* Any thread may call these; the others only after the first has succeeded. An error is
 * never the kernel's fault: it is ERROR_UNSUPPORTED or ERROR_UNFIT, which skip a trial. */
const input_set *workload_inputs(workload *w, tensor_set which, tl_error *err);
/* For each input of SET_INPUTS, as inputs_shift_step gives it. */
const size_t *workload_shift_steps(workload *w);
const expected *workload_expected(workload *w, tensor_set which, tl_error *err);
bool workload_compare(workload *w, tensor_set which, const void *outputs, const precision *declared,
                      comparison *found, tl_error *err);
/* The expected values, with the limits that gave `found`. */
const expected *workload_judge_of(const workload *w, tensor_set which, const comparison *found);
/* Why a tensor's file or a user's op has failed on this case, or NULL. Such a run cannot pass. */
const char *workload_problem(const workload *w);

/* For workload_compare.c: wider limits; and noting that the op has failed, which returns false. */
const expected *workload_look(workload *w, tensor_set which, own_look look, tl_error *err);
bool workload_fail(workload *w, tensor_set which, tl_error *err);
