#include "harness/report/coverage.h"

#include "harness/report/layout.h"
#include "harness/report/reach.h"
#include "harness/report/results.h"
#include "harness/report/summary.h"

#include <math.h>

static void append_ranges(text *out, const json_t *rows) {
    const char *name;
    json_t *first;
    json_object_foreach (json_object_get(json_array_get(rows, 0), "params"), name, first) {
        double least = json_number_value(first), most = least;
        for (size_t i = 0; i < json_array_size(rows); i++) {
            double value =
                json_get_number(json_object_get(json_array_get(rows, i), "params"), name);
            least = fmin(least, value), most = fmax(most, value);
        }
        text_separate(out, ", ");
        text_printf(out, least < most ? "%s %.10g to %.10g" : "%s %.10g", name, least, most);
    }
}

static bool was_judged(const json_t *row) {
    return json_result_passed(row) || string_equal(json_get_text(row, "status"), "fail");
}

static void add_covered(arena *pool, const json_t *rows, json_t *lines) {
    json_t *judged = results_where(rows, was_judged);
    text ranges = {0};
    append_ranges(&ranges, judged);
    if (json_array_size(judged))
        summary_add(lines, "covered: %s; %s; patterns %s", text_string(&ranges),
                    results_distinct(pool, judged, "dtype"),
                    results_distinct(pool, judged, "pattern"));
    text_free(&ranges);
    json_decref(judged);
}

static bool is_plain_skip(const json_t *row) {
    return json_result_skipped(row) && !string_equal(json_get_text(row, "cause"), "advisory");
}

static void add_gaps(const json_t *run, const json_t *rows, json_t *lines) {
    static const char *const BY_REASON[] = {"reason", NULL};
    const json_t *first = json_array_get(rows, 0), *notes = json_object_get(run, "notes");
    json_t *skipped = results_where(rows, is_plain_skip),
           *groups = results_group(skipped, BY_REASON);
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i), *example = json_array_get(group, 0);
        summary_add(lines, "not covered: %zu case%s, from %s: %s", json_array_size(group),
                    plural(json_array_size(group)), json_get_text(example, "shape"),
                    json_get_text(example, "reason"));
    }
    for (size_t i = 0; i < json_array_size(notes) && !*json_get_text(first, "sanitizer"); i++) {
        const json_t *note = json_array_get(notes, i);
        if (string_equal(json_get_text(note, "kernel"), json_get_text(first, "kernel")) &&
            string_equal(json_get_text(note, "device"), json_get_text(first, "device")))
            summary_add(lines, "%s: %s",
                        string_equal(json_get_text(note, "kind"), "guards") ? "guards"
                                                                            : "not covered",
                        json_get_text(note, "text"));
    }
    json_decref(groups);
    json_decref(skipped);
}

static void add_closest(arena *pool, const json_t *rows, json_t *lines) {
    const json_t *closest = NULL;
    double share = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        double own = json_get_number(row, "max_rel_error") / json_get_number(row, "error_limit");
        if (json_result_passed(row) && own > share)
            closest = row, share = own;
    }
    if (closest)
        summary_add(lines, "nearest to its limit: error %.2g of %.2g allowed, at %s",
                    json_get_number(closest, "max_rel_error"),
                    json_get_number(closest, "error_limit"), result_case(pool, closest));
}

static bool lacks_reference(const json_t *row) {
    return string_equal(json_get_text(row, "cause"), "reference");
}

json_t *coverage_summarise(const json_t *run, const json_t *rows) {
    arena pool = {0};
    const json_t *first = json_array_get(rows, 0);
    size_t passed = results_count(rows, json_result_passed),
           failed = results_count(rows, json_result_failed);
    const char *declared = json_get_text(first, "precision"),
               *pinned = json_get_text(first, "pinned");
    const char *title =
        arena_format(&pool, "%s on %s%s%s%s%s: %s", json_get_text(first, "kernel"),
                     result_place(&pool, first), *declared ? ", at its declared precision " : "",
                     declared, *pinned ? ", with pinned inputs " : "", pinned,
                     failed ? arena_format(&pool, "%zu of %zu case%s failed", failed,
                                           passed + failed, plural(passed + failed))
                            : arena_format(&pool, "%zu case%s passed", passed, plural(passed)));
    const char *reach = passed && !failed ? reach_describe(&pool, rows) : "";
    if (*reach)
        title = arena_format(&pool, "%s, but %s", title, reach);
    size_t unjudged = results_count(rows, lacks_reference);
    if (unjudged)
        title = arena_format(&pool, "%s, and the reference failed on %zu", title, unjudged);
    json_t *lines = json_array();
    if (!failed)
        add_closest(&pool, rows, lines);
    add_covered(&pool, rows, lines);
    add_gaps(run, rows, lines);
    json_t *verdict = json_pack("{ss so so}", "word",
                                failed                ? "FAIL"
                                : passed && !unjudged ? "PASS"
                                                      : "SKIP",
                                "title", json_text(title), "lines", lines);
    arena_free(&pool);
    return verdict;
}

json_t *coverage_summarise_all(const json_t *run, const json_t *rows) {
    json_t *verdicts = json_array();
    if (!string_equal(json_get_text(run, "kind"), "check"))
        return verdicts;
    json_t *groups = results_by_kernel_and_place(rows);
    size_t failing = 0;
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        json_array_insert_new(verdicts, results_count(group, json_result_failed) ? failing++ : i,
                              coverage_summarise(run, group));
    }
    json_decref(groups);
    return verdicts;
}
