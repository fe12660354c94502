#include "harness/worker/sampler.h"

#include "base/clock.h"
#include "base/stats.h"
#include "harness/worker/sensors.h"
#include "harness/worker/spikes.h"

#include <stdlib.h>

enum { MOST_LAUNCHES = 64, FILL_SAMPLES = 5 };
/* A batch is long enough that the cost of its two timestamps vanishes. */
static const double BATCH_NS = 1.2e6, CPU_BATCH_NS = 0.4e6;
static const double WARM_UP_NS = 8e6, STEADY = 0.01, SLOW_NS = 20e6;
/* The launches' own time in which to meet a first spike, and the clock's for all of the search. */
enum { LEAST_BATCHES = 16, MOST_BATCHES = 400 };
static const double LOOKOUT_NS = 40e6, LONG_LOOKOUT_NS = 200e6, SPIKES_BUDGET_NS = 2e9;

typedef void run_adder(const loaded_job *s, size_t copy, command_list *commands);

/* Chooses how many launches make a sample, and how many copies of the buffers they go round. */
static size_t plan_copies(stopwatch *w, double estimate_ns) {
    const job *j = &w->s->job;
    const device_info *info = &w->s->bench->dev->info;
    size_t bytes = 0, largest = 1, cache = probes_cache_bytes(w->p);
    bool in_place = job_works_in_place(j), partly_used = false;
    for (const job_buffer *b = j->buffers; b < j->buffers + j->buffer_count; b++) {
        bytes += b->role == BUFFER_UNUSED ? 0 : b->bytes;
        largest = MAX(largest, b->bytes);
        partly_used |= b->partly_used;
    }
    bytes = MAX(bytes, 1);
    double batch_ns = info->on_cpu ? CPU_BATCH_NS : BATCH_NS;
    size_t launches = (size_t)MAX(1, MIN(batch_ns / MAX(estimate_ns, 1), MOST_LAUNCHES));
    size_t affordable =
        MAX(1, MIN((size_t)info->max_buffer / 2 / largest, (size_t)info->memory / 8 / bytes));
    size_t to_evict = bytes >= 4 * cache ? 1 : CEIL_DIV(2 * cache, bytes) + 1;
    launches = MIN(launches, loaded_job_runs_per_batch(w->s));
    if (info->steady_commands)
        launches = MIN(launches, MAX(1, (size_t)info->steady_commands / j->stage_count));
    /* A launch that needs its inputs put in place before the batch needs a copy of its own. */
    bool copy_each = in_place || (w->request.varies && w->request.cold);
    size_t most_copies = MIN(copy_each ? launches : MAX(launches, 4), affordable);
    w->flushes = w->request.cold &&
                 ((in_place && !w->request.varies) || partly_used || to_evict > most_copies);
    if (w->flushes || copy_each) /* then no copy may run twice in a batch */
        launches = MIN(launches, affordable);
    size_t copies = w->flushes || copy_each ? launches : w->request.cold ? to_evict : 1;
    /* Whole turns make all batches the same. */
    w->report.so_far.launches =
        (int64_t)(launches < copies ? launches : launches / copies * copies);
    return copies;
}

/* One batch: what must not be timed, then the launches between two timestamps. */
static bool measure(stopwatch *w, run_adder *add, double *ns_each, tl_error *err) {
    loaded_job *s = w->s;
    size_t launches = (size_t)w->report.so_far.launches;
    batch_result outcome;
    for (size_t i = 0; !w->request.varies && i < launches; i++)
        loaded_job_add_restore(s, (w->next_copy + i) % s->copies, &w->commands);
    if (w->flushes && s->bench->dev->info.on_cpu &&
        !bench_run(s->bench, &w->commands, (batch_terms){0}, &outcome, err))
        return false;
    if (w->flushes)
        probes_flush(w->p, &w->commands);
    batch_terms terms = {.first_timed = w->commands.count,
                         .hold = true,
                         .serial =
                             w->serials + (add == loaded_job_add_run ? w->next_copy : s->copies),
                         .timeout_s = w->request.timeout_s * (double)launches};
    for (size_t i = 0; i < launches; i++) {
        s->last_copy = w->next_copy;
        w->next_copy = (w->next_copy + 1) % s->copies;
        add(s, s->last_copy, &w->commands);
    }
    if (w->commands.count == terms.first_timed) {
        w->commands.count = 0;
        *ns_each = 0;
        return true;
    }
    double cpu_start = clock_cpu_ns(), began = clock_ns();
    if (!bench_run(s->bench, &w->commands, terms, &outcome, err))
        return false;
    /* The system books other threads' time late, so some of this may be the sweep's. */
    double most_ns = (clock_ns() - began) * (double)MAX(s->bench->dev->info.compute_units, 1);
    w->cpu_ns = MIN(clock_cpu_ns() - cpu_start, most_ns) / (double)launches;
    s->cut_short |= outcome.cut_short;
    w->report.so_far.held &= outcome.held;
    *ns_each = outcome.elapsed_ns / (double)launches;
    return true;
}

/* Gives every copy new inputs and poisoned outputs. With `checked`, the last launch of the next
 * batch gets the inputs that the harness has a reference for. */
static bool renew(stopwatch *w, bool checked, tl_error *err) {
    loaded_job *s = w->s;
    command_list commands = {0};
    bool ok = true;
    if (w->request.unpins && s->bench->dev->api->unpin_cache)
        s->bench->dev->api->unpin_cache(s->bench->dev);
    for (size_t copy = 0; ok && copy < s->copies; copy++)
        ok = (checked && copy + 1 == s->copies
                  ? variation_add_whole(&w->inputs, copy, w->request.checked, &commands, err)
                  : variation_add_new(&w->inputs, copy, &commands, err)) &&
             loaded_job_add_poison(s, copy, &commands, err);
    s->inputs = w->request.checked;
    s->uploaded = false;
    return bench_finish(s->bench, &commands, ok, err);
}

/* Host code can return while a thread or a queue of its own is still at work, or leave out launches
 * that it hopes nobody looks at. So a few bytes of the outputs are read as soon as the clock stops.
 */
static bool look_for_poison(stopwatch *w, tl_error *err) {
    loaded_job *s = w->s;
    for (size_t i = 0; i < s->job.buffer_count; i++) {
        const job_buffer *spec = &s->job.buffers[i];
        if (spec->role != BUFFER_OUTPUT || spec->filled || !spec->bytes)
            continue;
        const struct {
            size_t copy, offset;
        } places[] = {
            {s->last_copy, spec->bytes},
            {s->last_copy, pcg_below(&w->inputs.random, spec->bytes)},
            {pcg_below(&w->inputs.random, s->copies), pcg_below(&w->inputs.random, spec->bytes)}};
        for (size_t j = 0; j < COUNT_OF(places); j++) {
            bool unwritten = false;
            if (!guarded_is_unwritten(s->bench->dev, &s->buffers[i], places[j].copy,
                                      places[j].offset, &unwritten, err))
                return false;
            w->report.left_unwritten |= unwritten;
        }
    }
    return true;
}

static bool begin_watch(stopwatch *w, tl_error *err) {
    command_list commands = {0};
    size_t twin = pcg_below(&w->inputs.random, MAX(w->s->copies - 1, 1));
    bool ok = variation_add_whole(&w->inputs, twin, w->request.checked, &commands, err);
    return bench_finish(w->s->bench, &commands, ok, err) &&
           in_place_watch_begin(&w->in_place, w->s, twin, err);
}

static bool measure_launches(stopwatch *w, bool checked, double *ns_each, tl_error *err) {
    bool suspects = w->request.distrusts && w->s->job.stages[0].on_host;
    bool watches = suspects && checked && job_works_in_place(&w->s->job);
    return (!w->request.varies || renew(w, checked, err)) && (!watches || begin_watch(w, err)) &&
           measure(w, loaded_job_add_run, ns_each, err) && (!suspects || look_for_poison(w, err)) &&
           (!watches || in_place_watch_stop(&w->in_place, &w->report.left_unwritten, err));
}

static bool has_fills(const loaded_job *s) {
    for (size_t i = 0; i < s->job.buffer_count; i++)
        if (s->job.buffers[i].filled)
            return true;
    return false;
}

static bool measure_fills(stopwatch *w, tl_error *err) {
    double samples[FILL_SAMPLES];
    for (int i = 0; i < FILL_SAMPLES; i++)
        if (!measure(w, loaded_job_add_fills, &samples[i], err))
            return false;
    w->report.so_far.fill_ns = stats_summarise(samples, FILL_SAMPLES).median;
    return true;
}

/* Runs until two batches in a row agree, which lets clocks rise and first-use costs pass. */
static bool warm_up(stopwatch *w, tl_error *err) {
    /* An emulator has no clocks to raise. */
    double most_ns = w->s->bench->dev->info.emulated ? WARM_UP_NS / 4 : WARM_UP_NS;
    double start = clock_ns(), previous = 0, now = 0;
    do {
        previous = now;
        if (!measure_launches(w, false, &now, err))
            return false;
    } while (fabs(now - previous) > STEADY * now && clock_ns() - start < most_ns);
    return true;
}

static bool arrange(stopwatch *w, double estimate_ns, bool loaded, tl_error *err) {
    size_t copies = plan_copies(w, estimate_ns);
    w->serials = bench_new_serials(w->s->bench, copies + 1);
    w->next_copy = 0;
    if (copies == w->s->copies && loaded)
        return true;
    return (copies == w->s->copies || loaded_job_allocate(w->s, copies, err)) &&
           loaded_job_load(w->s, &(launch_request){.inputs = SET_INPUTS}, err);
}

/* The estimate is of one launch that was not held, so on a card it can be mostly the host's time,
 * and differs from run to run. A first batch gives a better one. */
static bool refine(stopwatch *w, tl_error *err) {
    double began = clock_ns(), ns_each = 0;
    bool ok = measure_launches(w, false, &ns_each, err);
    w->report.so_far.spent_ns += clock_ns() - began;
    return ok && arrange(w, ns_each, true, err);
}

bool stopwatch_start(stopwatch *w, loaded_job *s, probes *p, const timing_request *request,
                     tl_error *err) {
    stopwatch_free(w);
    *w = (stopwatch){.s = s, .p = p, .request = *request};
    w->report.so_far =
        (timing){.cold = request->cold, .held = true, .floor_ns = p->floor_ns, .peaks = p->peaks};
    bool refines = !s->bench->dev->info.on_cpu && request->estimate_ns < SLOW_NS;
    if ((request->varies && !variation_open(&w->inputs, s, w->request.shift_steps, err)) ||
        !arrange(w, request->estimate_ns, false, err) || !probes_wake(p, err) ||
        (refines && !refine(w, err)))
        return false;
    double began = clock_ns();
    bool ok = (!has_fills(s) || measure_fills(w, err)) && warm_up(w, err);
    w->report.so_far.spent_ns += clock_ns() - began;
    return ok;
}

bool stopwatch_sample(stopwatch *w, tl_error *err) {
    timing *t = &w->report.so_far;
    bool on_cpu = w->s->bench->dev->info.on_cpu;
    double waited_ns = on_cpu ? sensors_waited_ns() : 0, ran_ns = clock_cpu_ns();
    double began = clock_ns();
    if (!measure_launches(w, false, &t->samples[t->count], err))
        return false;
    if (on_cpu) {
        w->cpu_samples[t->count] = w->cpu_ns;
        w->pace_samples[t->count] = sensors_pace_ns();
        w->waited_ns += sensors_waited_ns() - waited_ns;
        w->ran_ns += clock_cpu_ns() - ran_ns;
        t->waited = w->waited_ns / w->ran_ns;
    }
    t->count++;
    t->spent_ns += clock_ns() - began;
    return true;
}

bool stopwatch_end(stopwatch *w, tl_error *err) {
    timing *t = &w->report.so_far;
    size_t final_copy = (w->next_copy + (size_t)t->launches - 1) % w->s->copies;
    double unused = 0;
    if (w->s->bench->dev->info.on_cpu) {
        /* Not the least: the system books other threads' time late, so some samples lack it. */
        t->cpu_ns = stats_summarise(w->cpu_samples, t->count).lower_quartile;
        /* On a busy machine `cpu_ns` is compared, so the pace must be of the same calm samples. */
        sample_summary pace = stats_summarise(w->pace_samples, t->count);
        t->pace_ns = t->waited > BUSY_WAIT ? pace.lower_quartile : pace.median;
    }
    sensors_read_card(t);
    w->report.shares_data = (size_t)t->launches > w->s->copies;
    /* The last batch writes over poison, so that its output proves a timed launch right. */
    return (w->request.varies || loaded_job_repoison(w->s, final_copy, err)) &&
           measure_launches(w, true, &unused, err);
}

static bool fill_first_copy(stopwatch *w, bool with_changed, tl_error *err) {
    command_list commands = {0};
    bool ok = with_changed ? variation_add_whole(&w->inputs, 0, SET_CHANGED_INPUTS, &commands, err)
                           : variation_add_new(&w->inputs, 0, &commands, err);
    return bench_finish(w->s->bench, &commands, ok, err);
}

/* Also gives the time for which a launch's threads waited for a core, which is no work. */
static bool measure_with_wait(stopwatch *w, double *ns_each, double *waited_ns, tl_error *err) {
    bool on_cpu = w->s->bench->dev->info.on_cpu;
    double before_ns = on_cpu ? sensors_waited_ns() : 0;
    bool ok = measure(w, loaded_job_add_run, ns_each, err);
    *waited_ns = on_cpu ? (sensors_waited_ns() - before_ns) / (double)w->report.so_far.launches : 0;
    return ok;
}

/* On the first copy, whose outputs stay as the launch before has left them. */
static bool measure_single(stopwatch *w, bool on_changed, double *ns, tl_error *err) {
    double waited_ns = 0;
    w->next_copy = 0;
    bool ok = fill_first_copy(w, on_changed, err) && measure_with_wait(w, ns, &waited_ns, err);
    *ns -= waited_ns > 0 && waited_ns < *ns ? waited_ns : 0;
    return ok;
}

bool stopwatch_find_spikes(stopwatch *w, tl_error *err) {
    double ns[MOST_BATCHES], waited_ns[MOST_BATCHES], worked_ns = 0, began = clock_ns();
    size_t count = 0, launches = (size_t)w->report.so_far.launches;
    spikes found = {0};
    if (w->flushes) /* it would leave time for few launches */
        w->serials = bench_new_serials(w->s->bench, w->s->copies + 1);
    w->flushes = false;
    do {
        if (!renew(w, false, err) || !measure_with_wait(w, &ns[count], &waited_ns[count], err))
            return false;
        worked_ns += ns[count] * (double)launches;
        found = spikes_find(ns, waited_ns, ++count);
    } while (count < MOST_BATCHES && clock_ns() - began < SPIKES_BUDGET_NS &&
             (worked_ns < (count < LEAST_BATCHES ? LONG_LOOKOUT_NS : LOOKOUT_NS) ||
              spikes_are_undecided(found)));
    w->report.spikes_ns = found.share_ns;
    return true;
}

bool stopwatch_try_repeats(stopwatch *w, tl_error *err) {
    repeat_times *times = &w->report.repeats;
    double waking_ns = 0;
    if (w->report.so_far.launches > 1 || w->flushes)
        w->serials = bench_new_serials(w->s->bench, 1);
    w->report.so_far.launches = 1;
    w->flushes = false;
    /* The first copying of new inputs is slow, and the device would doze before that launch alone.
     */
    bool ok = fill_first_copy(w, true, err);
    /* Their number varies, lest a kernel's periodic work always fall on the same launch below. */
    for (uint64_t left = 1 + pcg_below(&w->inputs.random, 3); ok && left; left--)
        ok = measure_single(w, false, &waking_ns, err);
    return ok && measure_single(w, false, &times->usual_ns, err) &&
           measure_single(w, true, &times->new_ns, err) &&
           measure_single(w, true, &times->repeat_ns, err) &&
           (!w->report.shares_data || measure_single(w, true, &times->second_repeat_ns, err));
}

void stopwatch_free(stopwatch *w) {
    variation_close(&w->inputs);
    free(w->commands.items);
    *w = (stopwatch){0};
}
