/* A trial: one kernel on one case in one runner, from building it to its verdict. */
#pragma once

#include "harness/engine/runner.h"
#include "harness/engine/settings.h"
#include "harness/engine/simulation_budget.h"
#include "harness/engine/workload.h"
#include "harness/judge/compare.h"

/* What a trial has only on a simulated device. */
typedef struct {
    step_allowance allowance;
    bool is_literal;             /* its requests are for the build without optimisation */
    uint64_t contending_groups;  /* of its latest launch, if threads took turns at atomics */
    uint32_t atomic_reads;       /* of its latest launch, as in a batch_result */
    bool keeps_aligned;          /* its buffers are prepared without the header's `align` */
    uint32_t narrow_width;       /* of its subgroups; 0 for the device's own */
    uint64_t steps, first_steps; /* of all launches so far, and of the first */
    uint64_t thread_steps;       /* of the first, like the next */
    double running_ns;           /* the processor's time */
    bool ran_ends;               /* and no other groups, so it has no tensors to show */
    bool was_cut_short;          /* the first */
    char subgroup_place[sizeof((hazard){0}.place)]; /* where lanes first exchanged values, or "" */
    char loop_place[sizeof((hazard){0}.place)];     /* where the first launch last looped, or "" */
} simulated_trial;

typedef struct {
    const run_settings *settings;
    runner *on; /* the device's own, or the kernel's private one */
    workload *w;
    workload *changed; /* for SET_CHANGED_INPUTS, which other trials cannot share; or NULL */
    result r;

    setup_request *setup; /* the job, once it is prepared */
    bool first_launch;    /* of one of its functions, which may still have to compile */
    bool has_launched;
    bool may_pin_cache; /* one of its functions can ask the cache to keep lines */
    bool watches_loops; /* the worker can tell whether the loop cap was hit */
    bool has_output;    /* the runner's outputs are this trial's, for `inputs` */
    tensor_set inputs;
    digest verified;  /* of outputs that have passed, for SET_INPUTS */
    output_bias bias; /* of those outputs */
    bool is_unfair;   /* its failure is on a pattern on which the op itself goes wrong */
    bool is_pooled;   /* its failure rests on earlier cases too */
    double launch_ns;
    double hopeless_ns; /* unless 0, timing ends with a first sample above this */
    double allowed_s;   /* for its latest launch */
    simulated_trial simulation;
} trial;

typedef ARRAY(trial *) trial_list;

trial trial_new(const run_settings *settings, runner *on, workload *w, const test_case *c,
                const kernel *k);
void trial_free(trial *t);

/* Launches it several times, on different inputs and poison, and sets the result. */
void trial_check(trial *t);
/* Times the first of these trials, which have passed and share a case and a runner. A user's
 * kernels that stand together are timed interleaved, so that drift favours none. Returns how many
 * it took.
 */
size_t trials_time_next(trial **trials, size_t count);
/* After a timing that gave neither a time nor a failure. */
const char *trial_why_untimed(const trial *t);

/* The steps that those are made of. Each sets the result if it fails. */

/* Builds the kernel and sets it up in a loaded job of the worker. */
bool trial_prepare(trial *t, int job_index);
launch_request trial_request(const trial *t, tensor_set inputs, poison_style style);
bool trial_launch(trial *t, const launch_request *request, launch_report *report);
/* Judges what a launch left: the guards, the inputs and every output element. */
bool trial_judge(trial *t, const launch_request *request, const launch_report *report);
/* The workload that has these inputs. */
workload *trial_workload(const trial *t, tensor_set inputs);
/* Outside --strict, makes a warning of wrong values on inputs that honest kernels also get wrong.
 */
void trial_excuse_advisory(trial *t);
/* Sets the result from a worker's error. */
void trial_fail(trial *t, const tl_error *err);
/* The same for an error of a build or a launch, which no limit of a simulated device explains. */
void trial_fail_in_backend(trial *t, const tl_error *err);
void trial_fail_by_hazard(trial *t, const hazard *found);
void trial_count_steps(trial *t, const launch_report *report);
void trial_fail_as_endless(trial *t, uint64_t steps);
void trial_forget_changed_inputs(trial *t);
/* Whether a prepared kernel has an obvious place to keep things: it is host code, or has scratch.
 */
bool trial_can_remember(const trial *t);
/* Of all its stages; 0 before it is prepared. */
double trial_threads(const trial *t);
double trial_timeout(const trial *t);
digest trial_output_digest(const trial *t);
