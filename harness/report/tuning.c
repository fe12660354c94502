/* The table of a run of tune. */
#include "harness/report/page.h"

#include "harness/model/result.h"

#include <math.h>

enum { MOST_SHOWN = 8 };

static bool has_no_time(const json_t *row) {
    return isnan(json_result_time(row));
}

static bool is_slow(const json_t *row) {
    return string_equal(json_get_text(row, "cause"), "slow") && !json_result_is_tuned(row);
}

static void print_times(page *p, const json_t *rows) {
    const json_t *first = json_array_get(rows, 0);
    json_t *ranked = results_ranked(rows), *row;
    size_t i, hidden = 0;
    if (!isnan(json_result_time(json_array_get(ranked, 0))))
        text_printf(p->out, "  %9s %5s %9s  settings\n", "time", "+/-", "vs first");
    json_array_foreach (ranked, i, row) {
        if (has_no_time(row) || is_slow(row))
            continue;
        if (i >= MOST_SHOWN && row != first && !json_result_is_tuned(row) && !p->style->verbose) {
            hidden++;
            continue;
        }
        layout_line(p->out, 2, "%9s %5s %9s  %s%s%s", format_time(json_result_time(row)).text,
                    format_share(result_margin(row)).text,
                    format_ratio(json_result_time(first) / json_result_time(row)).text,
                    result_settings(&p->pool, row), row == first ? "  (first)" : "",
                    json_result_is_tuned(row) ? "  (winner)" : "");
    }
    if (hidden)
        layout_line(p->out, 2, "%zu slower (--verbose shows them)", hidden);
    json_decref(ranked);
}

static bool has_wrong_defaults(const json_t *row) {
    return cause_parse(json_get_text(row, "cause")).kind == CAUSE_DEFAULTS;
}

static bool was_passed_over(const json_t *row) {
    return has_no_time(row) && !has_wrong_defaults(row);
}

static void print_wrong_defaults(page *p, const json_t *rows) {
    json_t *wrong = results_where(rows, has_wrong_defaults);
    const json_t *row = json_array_get(wrong, 0);
    if (row)
        layout_line(p->out, 2, "The file's own defaults are wrong: %s",
                    json_get_text(row, "reason"));
    json_decref(wrong);
}

static void print_passed_over(page *p, const json_t *rows) {
    json_t *losers = results_where(rows, was_passed_over);
    size_t count = json_array_size(losers), slow = results_count(rows, is_slow);
    size_t shown = p->style->verbose ? count : MIN(count, MOST_SHOWN);
    if (slow)
        layout_line(p->out, 2, "%zu dropped after one sample, at over twice the best time", slow);
    for (size_t i = 0; i < shown; i++) {
        const json_t *row = json_array_get(losers, i);
        layout_line(p->out, 2, "passed over %s: %s: %s%s", result_settings(&p->pool, row),
                    json_get_text(row, "status"), json_get_text(row, "reason"),
                    json_result_passed(row) ? json_get_text(row, "warnings") : "");
    }
    if (shown < count)
        layout_line(p->out, 2, "%zu more passed over (--verbose shows them)", count - shown);
    json_decref(losers);
}

static void print_search(page *p, const json_t *rows) {
    const json_t *first = json_array_get(rows, 0);
    json_t *won = results_where(rows, json_result_is_tuned);
    const json_t *winner = json_array_get(won, 0);
    layout_line(p->out, 0, "%s on %s: %s", json_get_text(first, "kernel"),
                result_device(&p->pool, first), result_case(&p->pool, first));
    print_times(p, rows);
    print_passed_over(p, rows);
    if (winner)
        layout_line(p->out, 2, "Winner: %s. It %s.", result_settings(&p->pool, winner),
                    json_get_text(winner, "detail"));
    else
        layout_line(p->out, 2, "No winner.");
    print_wrong_defaults(p, rows);
    text_append(p->out, "\n");
    json_decref(won);
}

void page_tuning(page *p) {
    static const char *const KEYS[] = {"kernel",  "device",       "dtype", "shape",
                                       "pattern", "case_options", NULL};
    json_t *searches = results_group(p->results, KEYS), *note;
    size_t i;
    for (i = 0; i < json_array_size(searches); i++)
        print_search(p, json_array_get(searches, i));
    json_array_foreach (json_object_get(p->run, "notes"), i, note)
        if (string_equal(json_get_text(note, "kind"), "tuning"))
            layout_line(p->out, 0, "%s on %s, %s", json_get_text(note, "kernel"),
                        json_get_text(note, "device"), json_get_text(note, "text"));
    json_decref(searches);
}
