/* What every format says of a comparison. */
#include "harness/report/comparison.h"

#include "harness/model/exit_code.h"
#include "harness/report/diagnoses.h"
#include "harness/report/layout.h"
#include "harness/report/results.h"
#include "harness/report/summary.h"

#include <math.h>
#include <string.h>

/* In the order of the report. Those without a heading are only counted. */
static const struct {
    const char *verdict, *words, *heading;
} VERDICTS[] = {
    {"new_failure", "newly failing", "New failures"},
    {"impossible", "impossibly fast", "Too fast to be true"},
    {"missing", "missing", "Passed before, and now skipped or missing"},
    {"untimed", "passing but not timed in both", "Timed before, and not now"},
    {"slower", "slower", "Slower"},
    {"undecided", "undecided", "Undecided: these seem slower, but the two runs cannot prove it"},
    {"faster", "faster", "Faster"},
    {"inconclusive", "inconclusive",
     "Inconclusive: the interval spans the threshold; `run --repeat` narrows it"},
    {"same", "the same", "The same"},
    {"still_failing", "still failing", "Still failing"},
    {"fixed", "fixed", "Fixed"},
    {"added", "added", NULL},
    /* Flags beside the verdict. */
    {"limit_loosened", NULL, "The limits were loosened"},
    {"error_grew", NULL, "The error has grown, though within its limit"},
};

static bool is_listed(const json_t *entry, const char *key) {
    if (string_equal(key, "untimed") &&
        isnan(json_get_number(json_object_get(entry, "base"), "median_ns")))
        return false;
    return string_equal(json_get_text(entry, "verdict"), key) || json_get_flag(entry, key);
}

json_t *comparison_sections(const json_t *document) {
    const json_t *all = json_object_get(document, "results");
    json_t *sections = json_array();
    for (size_t v = 0; v < COUNT_OF(VERDICTS); v++) {
        const char *key = VERDICTS[v].verdict;
        json_t *entries = json_array();
        for (size_t i = 0; VERDICTS[v].heading && i < json_array_size(all); i++) {
            json_t *entry = json_array_get(all, i);
            if (is_listed(entry, key))
                json_array_append(entries, entry);
        }
        if (json_array_size(entries))
            json_array_append_new(sections, json_pack("{ss ss sO}", "key", key, "heading",
                                                      VERDICTS[v].heading, "entries", entries));
        json_decref(entries);
    }
    return sections;
}

static double percent(const json_t *entry, const char *key) {
    return 100 * (json_get_number(entry, key) - 1);
}

/* What keeps the two times from being taken at face value; "" if nothing does. */
static const char *reservation(const json_t *entry) {
    const char *tuned = json_get_text(entry, "only_tuned");
    if (*tuned)
        return string_equal(tuned, "base") ? "; only the base was tuned"
                                           : "; only the new run was tuned";
    if (json_get_flag(json_object_get(entry, "base"), "impossible"))
        return "; the base's time is impossible, so make a new baseline";
    if (json_get_flag(json_object_get(entry, "new"), "impossible"))
        return "; the new time beats the device's measured limit";
    return comparison_change(entry) == CHANGE_UNDECIDED
               ? "; `run --against` or `run --repeat` can tell it from noise"
               : "";
}

const char *comparison_figures(arena *pool, const json_t *entry, const char *section_key) {
    const json_t *base = json_object_get(entry, "base"), *newer = json_object_get(entry, "new");
    if (string_equal(section_key, "error_grew"))
        return arena_format(
            pool, "%.2g to %.2g, of %.2g allowed", json_get_number(base, "max_rel_error"),
            json_get_number(newer, "max_rel_error"), json_get_number(newer, "error_limit"));
    if (string_equal(section_key, "limit_loosened"))
        return arena_format(pool, "error limit %.3g to %.3g, correlation limit %g to %g",
                            json_get_number(base, "error_limit"),
                            json_get_number(newer, "error_limit"),
                            json_get_number(base, "correlation_limit"),
                            json_get_number(newer, "correlation_limit"));
    if (!isnan(json_get_number(entry, "ratio")))
        return arena_format(
            pool, "%s to %s: %+.1f%% (%+.1f%% to %+.1f%%)%s%s",
            format_time(json_get_number(entry, "base_ns")).text,
            format_time(json_get_number(entry, "new_ns")).text, percent(entry, "ratio"),
            percent(entry, "ratio_low"), percent(entry, "ratio_high"),
            json_get_flag(entry, "by_cpu_time") ? " in processor time, for a run was noisy" : "",
            reservation(entry));
    if (comparison_change(entry) == CHANGE_IMPOSSIBLE)
        return arena_format(pool, "%s: it skips work, or beats the device's measured limit",
                            format_time(json_get_number(newer, "median_ns")).text);
    const char *warnings = json_get_text(newer, "warnings");
    if (comparison_change(entry) == CHANGE_UNTIMED && !isnan(json_get_number(base, "median_ns")))
        return *warnings ? arena_copy(pool, warnings, strcspn(warnings, "\n"))
                         : "the new run has no time for it";
    const char *reason = json_get_text(newer, "reason");
    return *reason ? arena_format(pool, "%s: %s", json_get_text(newer, "status"), reason) : "";
}

const char *comparison_subject(arena *pool, const json_t *entry) {
    return arena_format(pool, "%s on %s", result_kernel(pool, entry), result_place(pool, entry));
}

const char *comparison_run(arena *pool, const json_t *document, const char *side) {
    const json_t *run = json_object_get(document, side);
    const char *label = json_get_text(run, "label"), *commit = json_get_text(run, "git_commit");
    return arena_format(pool, "run %lld%s%s%s, %s%s%.12s", json_get_integer(run, "id"),
                        *label ? " \"" : "", label, *label ? "\"" : "",
                        json_get_text(run, "started_at"), *commit ? ", commit " : "", commit);
}

const char *comparison_verdict(const json_t *document) {
    int code = comparison_exit_code(document);
    return code == EXIT_PASSED ? "PASS" : code == EXIT_NOT_RUN ? "UNDECIDED" : "FAIL";
}

static bool has_one_tuned_side(const json_t *entry) {
    return *json_get_text(entry, "only_tuned");
}

static bool passes_without_ratio(const json_t *entry) {
    return json_result_passed(json_object_get(entry, "new")) &&
           isnan(json_get_number(entry, "ratio"));
}

json_t *comparison_remarks(const json_t *document) {
    const json_t *entries = json_object_get(document, "results");
    size_t tuned = results_count(entries, has_one_tuned_side),
           unmeasured = results_count(entries, passes_without_ratio);
    double missed = json_get_number(document, "could_have_missed");
    json_t *lines = json_array();
    if (tuned)
        summary_add(lines,
                    "In %zu result%s only one side was tuned, so the change is not the kernel's "
                    "alone. Tune both sides, or run both with --untuned.",
                    tuned, plural(tuned));
    if (comparison_exit_code(document) != EXIT_PASSED)
        return lines;
    if (isnan(missed))
        summary_add(lines,
                    "No time was compared, so a slowdown of any size could have been missed.");
    else
        summary_add(lines, "A slowdown of up to %.1f%% could have been missed.", 100 * missed);
    if (!isnan(missed) && unmeasured)
        summary_add(lines, "For %zu result%s no time was compared.", unmeasured,
                    plural(unmeasured));
    return lines;
}

const char *comparison_totals(arena *pool, const json_t *document) {
    text counts = {0};
    for (size_t i = 0; i < COUNT_OF(VERDICTS); i++) {
        json_int_t count =
            json_get_integer(json_object_get(document, "counts"), VERDICTS[i].verdict);
        if (count) {
            text_separate(&counts, ", ");
            text_printf(&counts, "%lld %s", count, VERDICTS[i].words);
        }
    }
    return arena_format(pool, "at a threshold of %g%%: %s",
                        100 * json_get_number(document, "threshold"), text_finish(&counts, pool));
}

json_t *comparison_failures(const json_t *document) {
    const json_t *entries = json_object_get(document, "results");
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        if (!string_equal(json_get_text(entry, "verdict"), "new_failure"))
            continue;
        json_t *row = json_copy(entry);
        json_object_update(row, json_object_get(entry, "new"));
        json_array_append_new(rows, row);
    }
    json_t *failures = failures_summarise(rows);
    json_decref(rows);
    return failures;
}
