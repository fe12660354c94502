/* The table of a run of tune. */
#include "harness/report/page.h"

#include "harness/analysis/speedups.h"
#include "harness/analysis/times.h"

#include <math.h>

enum { MOST_SHOWN = 8 };

static bool has_no_time(const stored_result *row) {
    return isnan(result_time(row));
}

static bool is_slow(const stored_result *row) {
    return row->cause.kind == CAUSE_SLOW && !row->tuned;
}

static void print_times(page *p, result_list rows) {
    const stored_result *first = rows.items[0];
    result_list ranked = results_ranked(&p->pool, rows);
    size_t hidden = 0;
    if (ranked.count && !has_no_time(ranked.items[0]))
        text_printf(p->out, "  %9s %5s %9s  settings\n", "time", "+/-", "vs first");
    for (size_t i = 0; i < ranked.count; i++) {
        const stored_result *row = ranked.items[i];
        if (has_no_time(row) || is_slow(row))
            continue;
        if (i >= MOST_SHOWN && row != first && !row->tuned && !p->style->verbose) {
            hidden++;
            continue;
        }
        layout_line(p->out, 2, "%9s %5s %9s  %s%s%s", format_time(result_time(row)).text,
                    format_share(result_margin(row)).text,
                    format_ratio(result_speedup_over(row, first)).text,
                    result_settings(&p->pool, row), row == first ? "  (first)" : "",
                    row->tuned ? "  (winner)" : "");
    }
    if (hidden)
        layout_line(p->out, 2, "%zu slower (--verbose shows them)", hidden);
}

static bool has_wrong_defaults(const stored_result *row) {
    return row->cause.kind == CAUSE_DEFAULTS;
}

static bool was_passed_over(const stored_result *row) {
    return has_no_time(row) && !has_wrong_defaults(row);
}

static void print_passed_over(page *p, result_list rows) {
    result_list losers = results_where(&p->pool, rows, was_passed_over);
    size_t slow = results_count(rows, is_slow),
           shown = p->style->verbose ? losers.count : MIN(losers.count, MOST_SHOWN);
    if (slow)
        layout_line(p->out, 2, "%zu dropped after one sample, at over twice the best time", slow);
    for (size_t i = 0; i < shown; i++) {
        const stored_result *row = losers.items[i];
        layout_line(p->out, 2, "passed over %s: %s: %s%s", result_settings(&p->pool, row),
                    STATUS_NAMES[row->status], row->reason,
                    result_passed(row) ? row->warnings : "");
    }
    if (shown < losers.count)
        layout_line(p->out, 2, "%zu more passed over (--verbose shows them)", losers.count - shown);
}

static void print_search(page *p, result_list rows) {
    const stored_result *first = rows.items[0], *winner = results_find(rows, result_is_tuned),
                        *wrong = results_find(rows, has_wrong_defaults);
    layout_line(p->out, 0, "%s on %s: %s", first->kernel, result_device(&p->pool, first),
                result_case(&p->pool, first));
    print_times(p, rows);
    print_passed_over(p, rows);
    if (winner)
        layout_line(p->out, 2, "Winner: %s. It %s.", result_settings(&p->pool, winner),
                    winner->detail);
    else
        layout_line(p->out, 2, "No winner.");
    if (wrong)
        layout_line(p->out, 2, "The file's own defaults are wrong: %s", wrong->reason);
    text_append(p->out, "\n");
}

void page_tuning(page *p) {
    result_groups searches =
        results_group(&p->pool, p->run->results,
                      RESULT_FIELDS(RESULT_kernel, RESULT_device, RESULT_dtype, RESULT_shape,
                                    RESULT_pattern, RESULT_case_options));
    FOR_EACH (rows, searches)
        print_search(p, rows);
    FOR_EACH (note, p->run->notes)
        if (note->kind == NOTE_TUNING)
            layout_line(p->out, 0, "%s on %s, %s", note->kernel, note->device, note->text);
}
