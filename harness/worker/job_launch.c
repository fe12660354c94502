/* One checked launch of a loaded job: loading, running, and collecting what it left. */
#include "harness/worker/loaded_job.h"

#include "base/clock.h"
#include "harness/worker/strided_buffer.h"

#include <stdlib.h>

void launch_report_add(launch_report *report, const batch_result *outcome) {
    report->launch_ns = outcome->elapsed_ns;
    report->steps += outcome->steps;
    report->thread_steps += outcome->thread_steps;
    report->groups += outcome->groups;
    report->groups_run += outcome->groups_run;
    report->has_signalled |= outcome->has_signalled;
    if (outcome->found)
        report->found = *outcome->found;
    if (outcome->loop_place)
        string_copy(report->loop_place, sizeof(report->loop_place), outcome->loop_place);
    report->atomic_reads = outcome->atomic_reads;
    if (outcome->contended_place)
        string_copy(report->contended_place, sizeof(report->contended_place),
                    outcome->contended_place);
    if (outcome->signal_place)
        string_copy(report->signal_place, sizeof(report->signal_place), outcome->signal_place);
    if (outcome->subgroup_place)
        string_copy(report->subgroup_place, sizeof(report->subgroup_place),
                    outcome->subgroup_place);
}

static bool run_repeatedly(loaded_job *s, int64_t runs, const launch_request *request,
                           launch_report *report, tl_error *err) {
    command_list commands = {0};
    bool ok = true;
    int64_t most = (int64_t)loaded_job_runs_per_batch(s);
    uint64_t full_batch = bench_new_serials(s->bench, 1);
    /* A driver's watchdog times a whole batch, so one run alone shows how many may go together. */
    double allowed_ns = 1e9 * s->bench->dev->info.watchdog_s / 4;
    for (bool is_pacing = allowed_ns > 0; ok && runs > 0; is_pacing = false) {
        int64_t now = is_pacing ? 1 : MIN(runs, most);
        batch_terms terms = {.serial = now == most ? full_batch : 0,
                             .timeout_s = request->timeout_s * (double)now,
                             .simulation = request->simulation};
        batch_result outcome;
        for (int64_t i = 0; i < now; i++) {
            loaded_job_add_restore(s, 0, &commands);
            loaded_job_add_run(s, 0, &commands);
        }
        ok = bench_run(s->bench, &commands, terms, &outcome, err);
        s->cut_short |= outcome.cut_short;
        s->counts = outcome.counts;
        if (ok)
            launch_report_add(report, &outcome);
        if (is_pacing && outcome.elapsed_ns * (double)most > allowed_ns)
            most = MAX(1, (int64_t)(allowed_ns / outcome.elapsed_ns));
        runs -= now;
    }
    free(commands.items);
    return ok;
}

bool loaded_job_launch(loaded_job *s, const launch_request *request, launch_report *report,
                       tl_error *err) {
    if (!s->copies && !loaded_job_allocate(s, 1, err))
        return false;
    double start = clock_ns();
    if (!loaded_job_load(s, request, err))
        return false;
    report->upload_ns = clock_ns() - start;
    start = clock_ns();
    if (!run_repeatedly(s, request->repeats, request, report, err))
        return false;
    report->repeats_ns = clock_ns() - start;
    if ((request->repeats && !loaded_job_repoison(s, 0, err)) ||
        !run_repeatedly(s, 1, request, report, err))
        return false;
    return loaded_job_collect(s, report, err);
}

bool loaded_job_collect(loaded_job *s, launch_report *report, tl_error *err) {
    workbench *bench = s->bench;
    double start = clock_ns();
    for (size_t i = 0; i < s->job.buffer_count; i++) {
        const job_buffer *spec = &s->job.buffers[i];
        bool is_output = spec->role == BUFFER_OUTPUT || spec->role == BUFFER_INPLACE;
        if (spec->role == BUFFER_UNUSED)
            continue;
        if (!(spec->is_strided ? strided_buffer_inspect : guarded_inspect)(
                bench->dev, &s->buffers[i], s->last_copy,
                spec->role == BUFFER_INPUT ? bench->mapped[s->inputs] + spec->input_offset : NULL,
                is_output ? bench->mapped[SET_OUTPUTS] + spec->output_offset : NULL,
                report->damage[i], err))
            return false;
        s->uploaded &= spec->role != BUFFER_INPUT || !(report->damage[i][ZONE_INSIDE].count ||
                                                       report->damage[i][ZONE_GAPS].count);
        report->unguarded |=
            !bench->pool.exact && !bench->dev->info.is_simulated && s->buffers[i].after < 4;
    }
    report->cut_short = s->cut_short;
    report->download_ns = clock_ns() - start;
    return true;
}
