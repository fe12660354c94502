#include "harness/report/summary.h"

#include "harness/analysis/times.h"
#include "harness/model/result_names.h"
#include "harness/report/layout.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void summary_add(arena *pool, string_list *lines, const char *format, ...) {
    char *line = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&line, format, args);
    va_end(args);
    if (length < 0)
        return;
    ARENA_PUSH(pool, lines, arena_string(pool, line));
    free(line);
}

/* "only up to n=65535" */
static const char *describe_reach(arena *pool, const pass_reach *reach) {
    text words = {0};
    FOR_EACH (bound, reach->bounds)
        text_printf(&words, "%s%s=%.10g", words.length ? "," : "only up to ", bound.name,
                    bound.largest);
    if (reach->gaps)
        text_printf(&words, "%snot for %zu case%s that could not run, from %s %s",
                    words.length ? ", and " : "", reach->unrun, plural(reach->unrun),
                    reach->first_gap->dtype, reach->first_gap->shape);
    return text_finish(&words, pool);
}

static bool lacks_simulation(const stored_run *run, const char *kernel_name) {
    FOR_EACH (note, run->notes)
        if (note->kind == NOTE_VALUES_ONLY && string_equal(note->kernel, kernel_name))
            return true;
    return false;
}

/* Where the kernels that have passed were not seen by both a device and the simulator. */
static void append_limits_of_passes(arena *pool, const stored_run *run, text *words) {
    enum { MOST_NAMED = 3 };
    static const char *const LIMITS[] = {"on the simulator alone", "values only"};
    result_groups kernels = results_group(pool, run->results, RESULT_FIELDS(RESULT_kernel));
    for (size_t limit = 0; limit < COUNT_OF(LIMITS); limit++) {
        result_list named = {0};
        FOR_EACH (rows, kernels) {
            bool is_alone = kernel_is_only_simulated(rows);
            if (results_find(rows, result_passed) && !results_find(rows, result_failed) &&
                (limit ? !is_alone && lacks_simulation(run, rows.items[0]->kernel) : is_alone))
                ARENA_PUSH(pool, &named, rows.items[0]);
        }
        if (named.count)
            text_printf(words, "; %s", LIMITS[limit]);
        if (named.count > MOST_NAMED && named.count < kernels.count)
            text_printf(words, " for %zu kernels", named.count);
        else if (named.count && named.count < kernels.count)
            text_printf(words, " for %s", results_distinct(pool, named, RESULT_kernel));
    }
}

const char *summary_totals(arena *pool, const stored_run *run) {
    result_counts counts = results_tally(run->results);
    reach_list limited = reach_of_run(pool, run);
    text words = {0};
    text_printf(&words, "%zu passed, %zu failed, %zu skipped", counts.passed, counts.failed,
                counts.skipped);
    append_limits_of_passes(pool, run, &words);
    FOR_EACH (reach, limited)
        text_printf(&words, "; %s passed, but %s", reach.kernel, describe_reach(pool, &reach));
    return text_finish(&words, pool);
}

const char *summary_name(arena *pool, const stored_run *run) {
    if (run->kind == RUN_KIND_COMPILE)
        return "Builds";
    return arena_format(pool, "Run %lld%s%s%s", (long long)run->id, *run->label ? " \"" : "",
                        run->label, *run->label ? "\"" : "");
}

const char *summary_origin(arena *pool, const stored_run *run) {
    const char *commit = run->git_commit;
    if (run->kind == RUN_KIND_COMPILE)
        return "not stored";
    return arena_format(pool, "%s on %s, seed %lld%s%.12s%s", run->started_at, run->host,
                        (long long)run->seed, *commit ? ", commit " : "", commit,
                        string_ends_with(commit, "-dirty") ? "-dirty" : "");
}

static void append_arithmetic(text *line, const char *name, double flops) {
    if (flops > 0)
        text_printf(line, "%s%s %s", line->length ? ", " : "", name,
                    format_flop_rate(flops / 1e9).text);
}

const char *summary_peaks(arena *pool, const stored_run *run, const stored_device *used) {
    double floor_ns = results_launch_floor(run->results, used->device);
    text line = {0};
    if (used->bandwidth > 0)
        text_printf(&line, "copy %s", format_byte_rate(used->bandwidth / 1e9).text);
    append_arithmetic(&line, "f32", used->f32_flops);
    append_arithmetic(&line, "f64", used->f64_flops);
    append_arithmetic(&line, "matrix", used->matrix_flops);
    if (floor_ns > 0)
        text_printf(&line, "%sfloor %s", line.length ? ", " : "", format_time(floor_ns).text);
    return text_finish(&line, pool);
}

static void add_notes(arena *pool, string_list *lines, const stored_run *run, note_kind kind,
                      const char *prefix) {
    string_list texts = run_note_texts(pool, run, kind);
    FOR_EACH (words, texts)
        summary_add(pool, lines, "%s%s", prefix, words);
}

static const char *why_unfinished(const stored_run *run) {
    if (run_is_merged(run))
        return "a shard is missing or was interrupted";
    if (run->state == STATE_RUNNING)
        return "it is still going";
    return *run->plan_hash ? "it was interrupted, and `tlbench run --resume` finishes it"
                           : "it was interrupted";
}

static void add_problems(arena *pool, string_list *lines, const stored_run *run) {
    long long hidden = run->filter.hidden_failures;
    add_notes(pool, lines, run, NOTE_PROBLEM, "Not run: ");
    add_notes(pool, lines, run, NOTE_UNDECIDED, "");
    add_notes(pool, lines, run, NOTE_SLOWER, "");
    if (!run_finished(run))
        summary_add(pool, lines, "This run did not finish: %s.", why_unfinished(run));
    if (hidden)
        summary_add(pool, lines, "The filter hides %lld failure%s.", hidden,
                    plural((size_t)hidden));
}

string_list summary_problems(arena *pool, const stored_run *run) {
    string_list lines = {0};
    add_problems(pool, &lines, run);
    return lines;
}

static bool is_metal(const stored_result *row) {
    return string_equal(row->language, LANGUAGES[LANGUAGE_METAL].name);
}

static void add_untried(arena *pool, string_list *lines, const stored_run *run) {
    enum { MOST_NAMED = 3 };
    untried_list all = coverage_untried(pool, run);
    text words = {0};
    FOR_EACH (thing, all) {
        text_separate(&words, "; ");
        if (!thing.is_for_all && thing.kernels.count > MOST_NAMED)
            text_printf(&words, "for %zu kernels, ", thing.kernels.count);
        else if (!thing.is_for_all)
            for (size_t i = 0; i < thing.kernels.count; i++)
                text_printf(&words, "%s%s, ", i ? "" : "for ", thing.kernels.items[i]);
        text_append(&words, thing.what);
    }
    if (all.count)
        summary_add(pool, lines, "Not covered: %s", text_finish(&words, pool));
}

string_list summary_remarks(arena *pool, const stored_run *run) {
    string_list lines = run_note_texts(pool, run, NOTE_SHARDS);
    if (run->kind != RUN_KIND_CHECK) /* which says it for each kernel */
        add_notes(pool, &lines, run, NOTE_UNCOVERED, "Not covered: ");
    else
        add_untried(pool, &lines, run);
    if (run->kind == RUN_KIND_COMPILE)
        summary_add(pool, &lines, "Nothing was run, so no value was checked.");
    if (run_is_filtered(run))
        summary_add(pool, &lines, "Showing %zu of %lld results: %s", run->results.count,
                    (long long)run->filter.total, run->filter.flags);
    if (results_find(run->results, is_metal))
        summary_add(pool, &lines,
                    "Metal ran on the simulator: Apple's compiler and hardware took no part.");
    add_notes(pool, &lines, run, NOTE_AGAINST, "");
    add_problems(pool, &lines, run);
    return lines;
}

static bool is_hip_elsewhere(const stored_result *row) {
    return string_equal(row->language, LANGUAGES[LANGUAGE_HIP].name) &&
           !string_equal(row->backend, "hip") && !result_is_simulated(row);
}

static bool has_results(const stored_run *run, const char *kernel_name) {
    FOR_EACH (row, run->results)
        if (string_equal(row->kernel, kernel_name))
            return true;
    return false;
}

string_list summary_device_notes(arena *pool, const stored_run *run) {
    string_list lines = run_note_texts(pool, run, NOTE_UNAVAILABLE);
    result_list moved = results_where(pool, run->results, is_hip_elsewhere);
    FOR_EACH (note, run->notes) /* a kernel without results has no verdict to stand beside */
        if (note->kind == NOTE_VALUES_ONLY && !has_results(run, note->kernel))
            summary_add(pool, &lines, "%s", note->text);
    if (moved.count)
        summary_add(pool, &lines, "HIP compiled as CUDA on %s: %s",
                    results_distinct(pool, moved, RESULT_device),
                    results_distinct(pool, moved, RESULT_kernel));
    return lines;
}

string_list summary_skips(arena *pool, result_list rows) {
    result_groups groups = results_group(pool, results_where(pool, rows, result_skipped),
                                         RESULT_FIELDS(RESULT_reason));
    string_list lines = {0};
    FOR_EACH (group, groups)
        summary_add(pool, &lines, "%zu on %s: %s", group.count,
                    results_distinct(pool, group, RESULT_device), group.items[0]->reason);
    return lines;
}

static bool has_warnings(const stored_result *row) {
    return *row->warnings;
}

string_list summary_warnings(arena *pool, result_list rows, bool name_kernels) {
    result_groups groups = results_group(pool, results_where(pool, rows, has_warnings),
                                         RESULT_FIELDS(RESULT_warnings));
    string_list lines = {0};
    FOR_EACH (group, groups)
        for (const char *line = group.items[0]->warnings; *line; line += strspn(line, "\n")) {
            int length = (int)strcspn(line, "\n");
            summary_add(pool, &lines, "%.*s (%zu case%s%s%s)", length, line, group.count,
                        plural(group.count), name_kernels ? " of " : "",
                        name_kernels ? results_distinct(pool, group, RESULT_kernel) : "");
            line += length;
        }
    return lines;
}

const char *summary_coverage_title(arena *pool, const kernel_coverage *covered) {
    const stored_result *first = covered->rows.items[0];
    size_t passed = covered->counts.passed, failed = covered->counts.failed;
    text title = {0};
    text_printf(&title, "%s on %s", first->kernel, result_place(pool, first));
    if (*first->precision)
        text_printf(&title, ", at its declared precision %s", first->precision);
    if (*first->pinned)
        text_printf(&title, ", with pinned inputs %s", first->pinned);
    if (failed)
        text_printf(&title, ": %zu of %zu case%s failed", failed, passed + failed,
                    plural(passed + failed));
    else
        text_printf(&title, ": %zu case%s passed", passed, plural(passed));
    if (covered->verdict == VERDICT_PASS && covered->is_only_simulated)
        text_append(&title, " on the simulator alone");
    if (covered->verdict == VERDICT_PASS && covered->is_values_only)
        text_append(&title, ", values only");
    if (covered->beyond_budget && !failed)
        text_printf(&title, " (%zu beyond its budget)", covered->beyond_budget);
    if (reach_is_limited(&covered->reach))
        text_printf(&title, ", but %s", describe_reach(pool, &covered->reach));
    if (covered->unjudged)
        text_printf(&title, ", and the reference failed on %zu", covered->unjudged);
    if (covered->sample)
        text_printf(&title, "; %s", covered->sample->text);
    return text_finish(&title, pool);
}

static const char *describe_ranges(arena *pool, const kernel_coverage *covered) {
    text words = {0};
    FOR_EACH (range, covered->ranges) {
        text_separate(&words, ", ");
        text_printf(&words, range.least < range.most ? "%s %.10g to %.10g" : "%s %.10g", range.name,
                    range.least, range.most);
    }
    if (covered->strided)
        text_printf(&words, "; other strides in %zu case%s", covered->strided,
                    plural(covered->strided));
    return text_finish(&words, pool);
}

/* The cases that were too weak, on patterns of which no other case counted. */
static result_list weak_on_lost_patterns(arena *pool, const kernel_coverage *covered) {
    result_list weak = {0};
    FOR_EACH (row, covered->rows) {
        bool is_lost = row->cause.kind == CAUSE_TOO_WEAK;
        for (size_t i = 0; is_lost && i < covered->judged.count; i++)
            is_lost = !string_equal(covered->judged.items[i]->pattern, row->pattern);
        if (is_lost)
            ARENA_PUSH(pool, &weak, row);
    }
    return weak;
}

string_list summary_coverage_lines(arena *pool, const kernel_coverage *covered, bool in_full) {
    bool is_brief = !in_full && covered->sample && covered->verdict == VERDICT_PASS;
    const stored_result *closest = is_brief ? NULL : covered->closest;
    string_list lines = {0};
    if (closest)
        summary_add(pool, &lines, "nearest to its limit: error %.2g of %.2g allowed, at %s",
                    closest->max_rel_error, closest->error_limit, result_case(pool, closest));
    if (covered->judged.count && !is_brief)
        summary_add(pool, &lines, "covered: %s; %s; patterns %s", describe_ranges(pool, covered),
                    results_distinct(pool, covered->judged, RESULT_dtype),
                    results_distinct(pool, covered->judged, RESULT_pattern));
    result_list weak = weak_on_lost_patterns(pool, covered);
    if (weak.count)
        summary_add(pool, &lines, "not covered: patterns %s, of which no case counted",
                    results_distinct(pool, weak, RESULT_pattern));
    FOR_EACH (gap, covered->gaps)
        summary_add(pool, &lines, "not covered: %zu case%s, from %s: %s", gap.count,
                    plural(gap.count), gap.items[0]->shape, gap.items[0]->reason);
    FOR_EACH (note, covered->notes)
        summary_add(pool, &lines, "%s: %s",
                    note->kind == NOTE_GUARDS || note->kind == NOTE_VALUES_ONLY
                        ? NOTE_KIND_NAMES[note->kind]
                        : "not covered",
                    note->text);
    return lines;
}
