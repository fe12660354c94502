/* A run in progress: its stored results, its counts and its exit code. */
#pragma once

#include "harness/analysis/verdict.h"
#include "harness/engine/calm.h"
#include "harness/engine/device_set.h"
#include "harness/engine/plan.h"
#include "harness/engine/trial.h"
#include "harness/judge/bias.h"
#include "harness/judge/condition.h"
#include "harness/store/store.h"

typedef struct {
    judged_case result;
    const char *reason;
} skipped_case;

/* What the first launch of a case took on a simulated device. */
typedef struct {
    const test_case *c;
    int64_t id;
    uint64_t steps;
    bool was_cut_short;
} case_effort;

/* How one kernel has done in one runner. */
typedef struct {
    const kernel *k;
    runner *on;
    int crashes, timeouts;
    size_t failures;
    bool is_passed_over; /* a candidate for which tune found a better one */
    bias_streak streaks[DTYPE_COUNT];
    judged_case_list judged; /* all but the skips */
    ARRAY(skipped_case) skips;
    ARRAY(case_effort) efforts; /* where no real device would show an endless loop */
    size_t untimed; /* results that passed, and lack a time or a round that was asked for */
    const char *why_untimed;
} kernel_record;

/* A result that --repeat will time again. */
typedef struct {
    const plan_item *item;
    const kernel *k;
    runner *on;
    int64_t id;
    digest verified;
    double launch_ns;
    bool passing;
    bool settled;         /* it needs no more rounds */
    int64_t extra_rounds; /* that it had before the run was resumed */
} timed_result;

typedef struct {
    const run_settings *settings;
    device_set *devices;
    store *db;
    int64_t run_id, positions;
    int64_t resumed_id; /* that the run had when it was interrupted, or 0 */
    bool *done;         /* of a resumed run, for each position: whether its result is stored */
    workload workloads[2], *w; /* the one in use; the other may be making the next case */
    const plan_item *prepared; /* what the other one holds */
    ARRAY(timed_result) timed;
    calm_search calm;
    pthread_mutex_t lock; /* over all that follows, and the store */
    ARRAY(kernel_record *) records;
    arena reasons; /* of their skips */
    size_t passed, failed;

    objections noted; /* what its notes hold against a pass */
    bool halted;      /* no more cases are to run */
    bool lost;        /* a disk failed or is full; `why_lost` says why */
    tl_error why_lost;
} session;

bool session_open(session *s, const run_settings *settings, device_set *devices, tl_error *err);
/* Counts what a resumed run has stored, so that only the rest of the plan runs. */
void session_restore(session *s, const plan *p);
/* Runs the items from `first` on, until the clock passes `deadline_ns` (0: never). The plan must
 * outlive the session. */
void session_execute(session *s, const plan *p, size_t first, double deadline_ns);
/* Halts the run, with a problem, if the inputs or the reference in use could not be made. */
void session_check_workload(session *s);
/* Takes the further rounds of timing that the settings ask for. */
void session_repeat(session *s);
/* Times the results that are not settled in fresh workers. The first timing was round 0. */
void session_time_round(session *s, int64_t round);
/* Turns a case that a driver's loop cap cut short into a failure, where the loop is endless. */
void session_find_endless_loops(session *s);
/* Does that, and shrinks one failure of each cause. */
void session_explain(session *s);
/* Adds cases that tell whether a host function has declined a shape or its values: that shape with
 * a pattern that it takes, and that pattern in a shape that it takes. */
void session_plan_for_declines(const session *s, plan *p);
/* Notes a problem if it has declined by the values. */
void session_note_declines(session *s, const kernel_record *t);
/* Notes, as problems, all that the user asked for and that did not run. */
void session_note_omissions(session *s, const device_choice *choice, const kernel_list *named);
/* Notes the omissions, ends the run and returns the exit code. */
int session_finish(session *s, const device_choice *choice, const kernel_list *named);
void session_close(session *s);

/* `k` and `on` may be NULL. The kind says what the note does to the verdict. */
void session_note(session *s, note_kind kind, const kernel *k, const runner *on, const char *format,
                  ...) __attribute__((format(printf, 5, 6)));
/* The same, for a note that is already made. Its kernel and its device may be NULL. */
void session_add_note(session *s, run_note note);
/* Notes that something never ran, and why. The note is about `k`,
 * or else about `subject`. What lacked cases in a shard may have one in another, so merge judges
 * that.
 */
void session_note_idle(session *s, const kernel *k, const char *subject, const char *why,
                       bool lacked_cases);
/* Stores a result, counts it and returns its id. Any thread may call this and session_record_of. */
int64_t session_record(session *s, trial *t);
/* Replaces the verdict of the stored result `id`, whose status `was` another, and counts anew. */
void session_overturn(session *s, runner *on, int64_t id, result_status was, const result *now);
/* Makes a failure of the stored skip `id`, of the case `c`. `now` may be for a smaller case. */
void session_fail_skip(session *s, kernel_record *history, int64_t id, const result *now,
                       const test_case *c);
/* Fails a trial that has passed, if its errors and those of earlier cases lean one way. */
void session_pool_bias(kernel_record *history, trial *t);
/* Keeps the failures of a kernel there from failing the run. */
void session_pass_over(session *s, const kernel *k, runner *on);
/* The position of a result that no plan has. */
int64_t session_take_position(session *s);
/* Adds the samples of another round to result `id`. For one thread at a time. */
void session_record_round(session *s, int64_t id, const result *r);
/* The counting alone, for one thread at a time. */
void session_count(session *s, kernel_record *history, judged_case entry);
void session_count_untimed(session *s, const kernel *k, runner *on, const char *why);
void session_remember_timed(session *s, const plan_item *item, const trial *t, int64_t id);
kernel_record *session_record_of(session *s, const kernel *k, runner *on);
bool session_should_stop(session *s);
/* Gives lines that only --verbose shows to the listener. */
void session_tell_detail(const session *s, const text *lines);
/* Not while other threads record results. */
void session_tell_progress(const session *s, size_t done, size_t total, const test_case *next);
/* Sets the command that runs this result's case again, where one can. */
void session_set_reproduce(const session *s, trial *t);
