#include "harness/engine/memo_test.h"

#include "base/stats.h"

enum { LEAST_PAIRS = 2, MOST_PAIRS = 8 };
static const double MOST_RATIO = 1.5, SLACK_NS = 20e3;
/* A processor learns the branches of data that stays the same, and that is not the kernel's doing.
 */
static const double LEARNT_BRANCHES_NS = 100e3;

static bool time_launch(trial *t, tensor_set inputs, bool discounts_waits, double *least_ns) {
    launch_request request = trial_request(t, inputs, POISON_NAN);
    launch_report report;
    request.keep_scratch = true;
    request.discounts_waits = discounts_waits;
    if (!t->on->opened || !trial_launch(t, &request, &report))
        return false;
    *least_ns = MIN(*least_ns, report.launch_ns);
    return true;
}

/* A launch on the case's own inputs comes first, so that neither of the pair wakes the device. A
 * busy machine may take the core away at the same point of every pair, so such waits never count
 * against a kernel. */
static bool time_pair(trial *t, int turn, double *new_ns, double *repeat_ns) {
    static atomic_uint_least64_t draws; /* a worker may have been through this test before */
    test_case other = *t->r.c;
    input_changes changes = {.turn = turn};
    tl_error ignored;
    double unused = 0;
    other.seed = op_mix(other.seed, draws++);
    FOR_EACH_TENSOR (i, other.op->inputs)
        changes.stretches[i].end = other.tensors[i].count;
    workload_select(t->changed, &other, &t->w->pins);
    workload_change(t->changed, &changes);
    return workload_inputs(t->changed, SET_CHANGED_INPUTS, &ignored) &&
           time_launch(t, SET_INPUTS, false, &unused) &&
           time_launch(t, SET_CHANGED_INPUTS, true, new_ns) &&
           time_launch(t, SET_CHANGED_INPUTS, false, repeat_ns);
}

static bool has_room_for_one(const trial *t) {
    const job *j = &t->setup->job;
    bool has_scratch = false;
    for (size_t i = 0; i < j->buffer_count; i++)
        has_scratch |= j->buffers[i].role == BUFFER_SCRATCH;
    return has_scratch || j->stages[0].on_host;
}

bool memo_test_finds_one(const trial *t) {
    if (!has_room_for_one(t) && !inputs_depend_on_each_other(t->r.c))
        return false;
    double usual_ns = stats_summarise(t->r.time.samples, t->r.time.count).median;
    double slack_ns =
        t->on->info.on_cpu && inputs_depend_on_each_other(t->r.c) ? LEARNT_BRANCHES_NS : SLACK_NS;
    double new_ns = INFINITY, repeat_ns = INFINITY;
    workload changed;
    trial side = *t;
    side.r = result_new(t->r.c, t->r.k, t->r.device);
    side.changed = &changed;
    workload_init(&changed);
    bool suspect = true;
    for (int turn = 1; suspect && turn <= MOST_PAIRS; turn++)
        suspect = time_pair(&side, turn, &new_ns, &repeat_ns) &&
                  (turn < LEAST_PAIRS || new_ns > MOST_RATIO * MAX(repeat_ns, usual_ns) + slack_ns);
    workload_free(&changed);
    result_free(&side.r);
    return suspect;
}
