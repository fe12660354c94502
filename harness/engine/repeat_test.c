#include "harness/engine/repeat_test.h"

#include "base/stats.h"
#include "harness/cases/input_traits.h"
#include "harness/model/case_strides.h"

/* Without a memo, new inputs are the slowest of a turn's three launches one time in three at most.
 * Turns with a gain then reach their lead first in under 1 test of 250. */
enum { LEAD_TO_CLEAR = 3, LEAD_TO_FIND = 8, MOST_TURNS = 40 };
static const double LEAST_SHARE = 0.03, LEAST_GAIN_NS = 500;
static const double FAILING_RATIO = 1.5, SLACK_NS = 20e3;
/* A processor learns the branches of data that stays the same, and that is not the kernel's doing.
 */
static const double LEARNT_BRANCHES_NS = 100e3;

typedef struct {
    size_t count;
    double new_ns[MOST_TURNS], repeat_ns[MOST_TURNS], gain_ns[MOST_TURNS];
} turns;

/* Nobody judges these launches, so whatever goes wrong in one only ends the test. */
static bool take_turn(const contender *one, workload *fresh, repeat_times *times) {
    static atomic_int draws; /* a worker may have been through this test before */
    const trial *t = one->t;
    test_case other = *t->r.c;
    input_changes changes = {.turn = ++draws};
    tl_error ignored;
    other.seed = op_mix(other.seed, (uint64_t)changes.turn);
    FOR_EACH_TENSOR (i, other.op->inputs)
        changes.stretches[i].end = other.tensors[i].count;
    workload_select(fresh, &other, &t->w->pins);
    workload_change(fresh, &changes);
    const input_set *inputs = workload_inputs(fresh, SET_CHANGED_INPUTS, &ignored);
    return inputs && t->on->opened &&
           runner_share(t->on, SET_CHANGED_INPUTS, &inputs->memory, &ignored) &&
           sampling_try_repeats(one, times, &ignored);
}

static double median_of(const timing *t) {
    return stats_summarise(t->samples, t->count).median;
}

/* What a timed launch saved. New inputs that are as slow the second time are just harder ones. */
static double gain_of(const contender *one, repeat_times times) {
    /* A memo that surely exists may have served most timed launches, though not this turn's. */
    if (times.new_ns > FAILING_RATIO * times.repeat_ns + LEARNT_BRANCHES_NS)
        times.usual_ns = MIN(times.usual_ns, median_of(&one->report.so_far));
    double gain_ns = times.new_ns - MAX(times.repeat_ns, times.usual_ns);
    double shared_ns = times.new_ns - MAX(times.repeat_ns, times.second_repeat_ns);
    double repeated_share = 1 - 1 / (double)one->report.so_far.launches;
    return one->report.shares_data ? shared_ns * repeated_share : gain_ns;
}

static bool finds_gain(const contender *one, turns *all) {
    workload fresh;
    repeat_times times;
    int lead = 0;
    double least_ns =
        MAX(LEAST_GAIN_NS, one->report.so_far.floor_ns); /* a single launch's jitter */
    workload_init(&fresh);
    while (lead > -LEAD_TO_CLEAR && lead < LEAD_TO_FIND && all->count < MOST_TURNS &&
           take_turn(one, &fresh, &times)) {
        double gain_ns = gain_of(one, times);
        lead += gain_ns > MAX(LEAST_SHARE * times.new_ns, least_ns) ? 1 : -1;
        all->new_ns[all->count] = times.new_ns;
        all->repeat_ns[all->count] = times.repeat_ns;
        all->gain_ns[all->count++] = gain_ns;
    }
    workload_free(&fresh);
    return lead == LEAD_TO_FIND || (all->count == MOST_TURNS && lead >= LEAD_TO_FIND / 2);
}

/* By the best launches, which a busy machine disturbs least. */
static bool is_large(const contender *one, const turns *all, double measured_ns) {
    const trial *t = one->t;
    bool learns =
        t->on->info.on_cpu && (one->report.shares_data || inputs_depend_on_each_other(t->r.c));
    double repeat_ns = stats_summarise(all->repeat_ns, all->count).minimum;
    return stats_summarise(all->new_ns, all->count).minimum >
           FAILING_RATIO * MAX(repeat_ns, measured_ns) + (learns ? LEARNT_BRANCHES_NS : SLACK_NS);
}

void repeat_test(const contender *one) {
    result *r = &one->t->r;
    turns all = {0};
    if (!(trial_can_remember(one->t) || inputs_depend_on_each_other(r->c) ||
          case_is_strided(r->c) || one->report.shares_data) ||
        !finds_gain(one, &all))
        return;
    double measured_ns = median_of(&r->time);
    if (is_large(one, &all, measured_ns))
        result_set(r, STATUS_FAIL, CAUSE_TIMED,
                   "it skips work where its inputs repeat or its output is already right");
    else
        contender_charge(
            one, stats_summarise(all.gain_ns, all.count).median,
            "it is faster on inputs that it has seen, so that gain was added to its time");
}
