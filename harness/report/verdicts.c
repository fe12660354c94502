#include "harness/report/page.h"

#include <math.h>

/* Appends the distinct values of `key` among the rows, separated by commas. */
static void append_distinct(text *out, const json_t *rows, const char *key) {
    const char *const keys[] = {key, NULL};
    json_t *groups = results_group(rows, keys);
    for (size_t i = 0; i < json_array_size(groups); i++)
        text_printf(out, "%s%s", i ? ", " : "",
                    json_get_text(json_array_get(json_array_get(groups, i), 0), key));
    json_decref(groups);
}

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
    return result_passed(row) || string_equal(json_get_text(row, "status"), "fail");
}

static void print_coverage(page *p, const json_t *rows) {
    json_t *judged = results_where(rows, was_judged);
    text line = {0};
    if (json_array_size(judged)) {
        append_ranges(&line, judged);
        text_append(&line, "; ");
        append_distinct(&line, judged, "dtype");
        text_append(&line, "; patterns ");
        append_distinct(&line, judged, "pattern");
        layout_line(p->out, 2, "covered: %s", line.data);
    }
    text_free(&line);
    json_decref(judged);
}

static bool is_plain_skip(const json_t *row) {
    return result_skipped(row) && !string_equal(json_get_text(row, "cause"), "advisory");
}

static void print_gaps(page *p, const json_t *rows) {
    static const char *const BY_REASON[] = {"reason", NULL};
    const json_t *first = json_array_get(rows, 0), *notes = json_object_get(p->run, "notes");
    json_t *skipped = results_where(rows, is_plain_skip),
           *groups = results_group(skipped, BY_REASON);
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i), *example = json_array_get(group, 0);
        layout_line(p->out, 2, "not covered: %zu case%s, from %s: %s", json_array_size(group),
                    plural(json_array_size(group)), json_get_text(example, "shape"),
                    json_get_text(example, "reason"));
    }
    for (size_t i = 0; i < json_array_size(notes) && !*json_get_text(first, "sanitizer"); i++) {
        const json_t *note = json_array_get(notes, i);
        if (string_equal(json_get_text(note, "kernel"), json_get_text(first, "kernel")) &&
            string_equal(json_get_text(note, "device"), json_get_text(first, "device")))
            layout_line(p->out, 2, "%s: %s",
                        string_equal(json_get_text(note, "kind"), "guards") ? "guards"
                                                                            : "not covered",
                        json_get_text(note, "text"));
    }
    json_decref(groups);
    json_decref(skipped);
}

static void print_closest(page *p, const json_t *rows) {
    const json_t *closest = NULL;
    double share = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        double own = json_get_number(row, "max_rel_error") / json_get_number(row, "error_limit");
        if (result_passed(row) && own > share)
            closest = row, share = own;
    }
    if (closest)
        layout_line(p->out, 2, "nearest to its limit: error %.2g of %.2g allowed, at %s",
                    json_get_number(closest, "max_rel_error"),
                    json_get_number(closest, "error_limit"), result_case(&p->pool, closest));
}

static void print_verdict(page *p, const json_t *rows) {
    const json_t *first = json_array_get(rows, 0);
    size_t passed = results_count(rows, result_passed), failed = results_count(rows, result_failed);
    const char *declared = json_get_text(first, "precision"), *word = failed   ? "FAIL"
                                                                      : passed ? "PASS"
                                                                               : "SKIP";
    const char *pinned = json_get_text(first, "pinned");
    bool as_cuda = string_equal(json_get_text(first, "language"), "hip") &&
                   !string_equal(json_get_text(first, "backend"), "hip");
    const char *line =
        arena_format(&p->pool, "%s on %s%s%s%s%s%s: %s", json_get_text(first, "kernel"),
                     result_place(&p->pool, first), as_cuda ? ", HIP compiled as CUDA" : "",
                     *declared ? ", at its declared precision " : "", declared,
                     *pinned ? ", with pinned inputs " : "", pinned,
                     failed ? arena_format(&p->pool, "%zu of %zu case%s failed", failed,
                                           passed + failed, plural(passed + failed))
                            : arena_format(&p->pool, "%zu case%s passed", passed, plural(passed)));
    page_verdict_line(p, word, line);
    page_failures(p, rows, false);
    page_warnings(p, rows, false);
    if (!failed)
        print_closest(p, rows);
    print_coverage(p, rows);
    print_gaps(p, rows);
    text_append(p->out, "\n");
}

void page_verdicts(page *p) {
    static const char *const KEYS[] = {"kernel", "device", "sanitizer", NULL};
    json_t *groups = results_group(p->results, KEYS);
    for (int failing = 1; failing >= 0; failing--)
        for (size_t i = 0; i < json_array_size(groups); i++)
            if ((results_count(json_array_get(groups, i), result_failed) > 0) == failing)
                print_verdict(p, json_array_get(groups, i));
    json_decref(groups);
}
