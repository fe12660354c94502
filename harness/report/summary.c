#include "harness/report/summary.h"

#include "harness/model/exit_code.h"
#include "harness/report/layout.h"
#include "harness/report/reach.h"
#include "harness/report/results.h"
#include "harness/store/store.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void summary_add(json_t *list, const char *format, ...) {
    char *line = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&line, format, args);
    va_end(args);
    if (length < 0)
        return;
    json_array_append_new(list, json_text(line));
    free(line);
}

static bool only_compiled(const json_t *run) {
    return string_equal(json_get_text(run, "kind"), "compile");
}

static json_int_t hidden_failures(const json_t *run) {
    return json_get_integer(json_object_get(run, "filter"), "hidden_failures");
}

const char *summary_verdict(const json_t *run, const json_t *rows) {
    if (string_equal(json_get_text(run, "kind"), "tune") && json_get_number(run, "exit_code") == 0)
        return "TUNED";
    if (results_count(rows, json_result_failed) || hidden_failures(run))
        return "FAIL";
    if (json_get_integer(run, "exit_code") == EXIT_REGRESSION)
        return "SLOWER";
    if (json_get_number(run, "exit_code") != 0)
        return "INCOMPLETE";
    return only_compiled(run) ? "COMPILED" : "PASS";
}

const char *summary_totals(arena *pool, const json_t *run, const json_t *rows) {
    return arena_format(
        pool, "%zu passed, %zu failed, %zu skipped%s", results_count(rows, json_result_passed),
        results_count(rows, json_result_failed), results_count(rows, json_result_skipped),
        reach_describe_run(pool, run, rows));
}

const char *summary_name(arena *pool, const json_t *run) {
    const char *label = json_get_text(run, "label");
    if (only_compiled(run))
        return "Builds";
    return arena_format(pool, "Run %lld%s%s%s", json_get_integer(run, "id"), *label ? " \"" : "",
                        label, *label ? "\"" : "");
}

const char *summary_origin(arena *pool, const json_t *run) {
    const char *commit = json_get_text(run, "git_commit");
    if (only_compiled(run))
        return "not stored";
    return arena_format(pool, "%s on %s, seed %lld%s%.12s%s", json_get_text(run, "started_at"),
                        json_get_text(run, "host"), json_get_integer(run, "seed"),
                        *commit ? ", commit " : "", commit,
                        string_ends_with(commit, "-dirty") ? "-dirty" : "");
}

static double launch_floor(const json_t *rows, const char *device_id) {
    double least = NAN;
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (string_equal(json_get_text(json_array_get(rows, i), "device"), device_id))
            least = fmin(least, json_get_number(json_array_get(rows, i), "floor_ns"));
    return least;
}

const char *summary_peaks(arena *pool, const json_t *device, const json_t *rows) {
    static const char *const KINDS[] = {"f32", "f64", "matrix"};
    double floor_ns = launch_floor(rows, json_get_text(device, "device"));
    text line = {0};
    if (json_get_number(device, "bandwidth") > 0)
        text_printf(&line, "copy %s",
                    format_rate(0, json_get_number(device, "bandwidth"), 1e9).text);
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        double flops = json_get_number(device, arena_format(pool, "%s_flops", KINDS[i]));
        if (flops > 0)
            text_printf(&line, "%s%s %s", line.length ? ", " : "", KINDS[i],
                        format_rate(flops, 0, 1e9).text);
    }
    if (floor_ns > 0)
        text_printf(&line, "%sfloor %s", line.length ? ", " : "", format_time(floor_ns).text);
    return text_finish(&line, pool);
}

static json_t *add_notes(json_t *list, const json_t *run, const char *kind, const char *prefix) {
    const json_t *notes = json_object_get(run, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (string_equal(json_get_text(json_array_get(notes, i), "kind"), kind))
            summary_add(list, "%s%s", prefix, json_get_text(json_array_get(notes, i), "text"));
    return list;
}

json_t *summary_notes(const json_t *run, const char *kind) {
    return add_notes(json_array(), run, kind, "");
}

static const char *why_unfinished(const json_t *run) {
    const char *state = json_get_text(run, "state");
    if (json_is_array(json_object_get(run, "shards")))
        return "a shard is missing or was interrupted";
    if (string_equal(state, "running"))
        return "it is still going";
    return *json_get_text(run, "plan_hash")
               ? "it was interrupted, and `tlbench run --resume` finishes it"
               : "it was interrupted";
}

json_t *summary_problems(const json_t *run) {
    json_t *list = add_notes(json_array(), run, "problem", "Not run: ");
    json_int_t hidden = hidden_failures(run);
    add_notes(list, run, "undecided", "");
    add_notes(list, run, "slower", "");
    if (!json_is_integer(json_object_get(run, "exit_code")))
        summary_add(list, "This run did not finish: %s.", why_unfinished(run));
    if (hidden)
        summary_add(list, "The filter hides %lld failure%s.", hidden, plural((size_t)hidden));
    return list;
}

json_t *summary_remarks(const json_t *run, const json_t *rows) {
    const json_t *filter = json_object_get(run, "filter");
    json_t *list = summary_notes(run, "shards"), *problems = summary_problems(run);
    if (!string_equal(json_get_text(run, "kind"), "check")) /* which says it for each kernel */
        add_notes(list, run, "uncovered", "Not covered: ");
    if (only_compiled(run))
        summary_add(list, "Nothing was run, so no value was checked.");
    if (filter)
        summary_add(list, "Showing %zu of %lld results: %s", json_array_size(rows),
                    json_get_integer(filter, "total"), json_get_text(filter, "flags"));
    add_notes(list, run, "against", "");
    json_array_extend(list, problems);
    json_decref(problems);
    return list;
}

static bool is_hip_elsewhere(const json_t *row) {
    return string_equal(json_get_text(row, "language"), "hip") &&
           !string_equal(json_get_text(row, "backend"), "hip");
}

json_t *summary_device_notes(const json_t *run, const json_t *rows) {
    json_t *list = summary_notes(run, "unavailable"),
           *moved = results_where(rows, is_hip_elsewhere);
    arena pool = {0};
    if (json_array_size(moved))
        summary_add(list, "HIP compiled as CUDA on %s: %s",
                    results_distinct(&pool, moved, "device"),
                    results_distinct(&pool, moved, "kernel"));
    arena_free(&pool);
    json_decref(moved);
    return list;
}

json_t *summary_skips(const json_t *rows) {
    static const char *const BY_REASON[] = {"reason", NULL};
    json_t *skipped = results_where(rows, json_result_skipped),
           *groups = results_group(skipped, BY_REASON), *list = json_array();
    arena pool = {0};
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        summary_add(list, "%zu on %s: %s", json_array_size(group),
                    results_distinct(&pool, group, "device"),
                    json_get_text(json_array_get(group, 0), "reason"));
    }
    arena_free(&pool);
    json_decref(groups);
    json_decref(skipped);
    return list;
}

static bool has_warnings(const json_t *row) {
    return *json_get_text(row, "warnings") != '\0';
}

json_t *summary_warnings(const json_t *rows, bool name_kernels) {
    static const char *const KEYS[] = {"warnings", NULL};
    json_t *warned = results_where(rows, has_warnings), *groups = results_group(warned, KEYS),
           *list = json_array();
    arena pool = {0};
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        summary_add(list, "%s (%zu case%s%s%s)",
                    json_get_text(json_array_get(group, 0), "warnings"), json_array_size(group),
                    plural(json_array_size(group)), name_kernels ? " of " : "",
                    name_kernels ? results_distinct(&pool, group, "kernel") : "");
    }
    arena_free(&pool);
    json_decref(groups);
    json_decref(warned);
    return list;
}
