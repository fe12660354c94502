#include "harness/report/comparison.h"
#include "harness/report/page.h"

#include <math.h>
#include <string.h>

enum { MOST_LISTED = 50 };

/* In the order of the report. Those without a heading are only counted. */
static const struct {
    const char *verdict, *words, *heading;
} VERDICTS[] = {
    {"new_failure", "newly failing", "New failures"},
    {"missing", "missing", "Passed before, and now skipped or missing"},
    {"slower", "slower", "Slower"},
    {"faster", "faster", "Faster"},
    {"inconclusive", "inconclusive",
     "Inconclusive: the interval spans the threshold; `run --repeat` narrows it"},
    {"same", "the same", "The same"},
    {"still_failing", "still failing", "Still failing"},
    {"fixed", "fixed", "Fixed"},
    {"untimed", "passing but not timed in both", NULL},
    {"added", "added", NULL},
};

static void print_run(page *p, const char *role, const json_t *run) {
    const char *label = json_get_text(run, "label"), *commit = json_get_text(run, "git_commit");
    layout_line(p->out, 0, "%s run %lld%s%s%s, %s%s%.12s%s", role, json_get_integer(run, "id"),
                *label ? " \"" : "", label, *label ? "\"" : "", json_get_text(run, "started_at"),
                *commit ? ", commit " : "", commit,
                json_is_integer(json_object_get(run, "exit_code")) ? "" : ", which did not finish");
}

static void print_name(page *p, const json_t *entry) {
    layout_line(p->out, 2, "%s on %s: %s", json_get_text(entry, "kernel"),
                result_place(&p->pool, entry), result_case(&p->pool, entry));
}

static double percent(const json_t *entry, const char *key) {
    return 100 * (json_get_number(entry, key) - 1);
}

static void print_outcome(page *p, const json_t *entry) {
    const json_t *newer = json_object_get(entry, "new");
    if (!isnan(json_get_number(entry, "ratio")))
        layout_line(p->out, 6, "%s to %s: %+.1f%% (%+.1f%% to %+.1f%%)%s",
                    format_time(json_get_number(entry, "base_ns")).text,
                    format_time(json_get_number(entry, "new_ns")).text, percent(entry, "ratio"),
                    percent(entry, "ratio_low"), percent(entry, "ratio_high"),
                    json_get_flag(entry, "by_cpu_time")
                        ? " in processor time, for the machine was busy"
                        : "");
    else if (*json_get_text(newer, "reason"))
        layout_line(p->out, 6, "%s: %s", json_get_text(newer, "status"),
                    json_get_text(newer, "reason"));
}

static double figure(const json_t *entry, const char *side, const char *key) {
    return json_get_number(json_object_get(entry, side), key);
}

static void print_growth(page *p, const json_t *entry) {
    layout_line(p->out, 6, "%.2g to %.2g, of %.2g allowed", figure(entry, "base", "max_rel_error"),
                figure(entry, "new", "max_rel_error"), figure(entry, "new", "error_limit"));
}

static void print_limits(page *p, const json_t *entry) {
    layout_line(p->out, 6, "error limit %.3g to %.3g, correlation limit %g to %g",
                figure(entry, "base", "error_limit"), figure(entry, "new", "error_limit"),
                figure(entry, "base", "correlation_limit"),
                figure(entry, "new", "correlation_limit"));
}

/* Lists the entries that have `key` as their verdict or as a flag. */
static void print_section(page *p, const char *key, const char *heading,
                          void (*print_figures)(page *, const json_t *)) {
    int count = 0;
    for (size_t i = 0; i < json_array_size(p->results); i++) {
        const json_t *entry = json_array_get(p->results, i);
        if (!string_equal(json_get_text(entry, "verdict"), key) && !json_get_flag(entry, key))
            continue;
        if (!count)
            layout_line(p->out, 0, "%s", heading);
        if (++count > MOST_LISTED)
            continue;
        print_name(p, entry);
        print_figures(p, entry);
    }
    if (count > MOST_LISTED)
        layout_line(p->out, 2, "(%d more in --format json)", count - MOST_LISTED);
    if (count)
        text_append(p->out, "\n");
}

static bool gates(const json_t *entry) {
    return json_get_flag(entry, "gates");
}

void report_comparison_table(const json_t *document, const report_style *style, text *out) {
    page p = {.run = json_object_get(document, "new"),
              .results = json_object_get(document, "results"),
              .style = style,
              .out = out};
    text counts = {0};
    print_run(&p, "Base:", json_object_get(document, "base"));
    print_run(&p, "New: ", p.run);
    text_append(out, "\n");
    for (size_t i = 0; i < COUNT_OF(VERDICTS); i++) {
        json_int_t count = comparison_count(document, VERDICTS[i].verdict);
        if (VERDICTS[i].heading)
            print_section(&p, VERDICTS[i].verdict, VERDICTS[i].heading, print_outcome);
        if (count) {
            text_separate(&counts, ", ");
            text_printf(&counts, "%lld %s", count, VERDICTS[i].words);
        }
    }
    print_section(&p, "limit_loosened", "The limits were loosened", print_limits);
    print_section(&p, "error_grew", "The error has grown, though within its limit", print_growth);
    page_verdict_line(&p, results_count(p.results, gates) ? "FAIL" : "PASS",
                      arena_format(&p.pool, "at a threshold of %g%%: %s",
                                   100 * json_get_number(document, "threshold"),
                                   text_string(&counts)));
    text_free(&counts);
    arena_free(&p.pool);
}
