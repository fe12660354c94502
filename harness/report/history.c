#include "harness/report/history.h"

#include "harness/analysis/times.h"
#include "harness/report/page.h"

#include <math.h>

const char *const HISTORY_HEADINGS[HISTORY_COLUMNS] = {
    "run", "started", "commit", "label", "verdict", "error", "time", "+/-", "change"};
enum { VERDICT_COLUMN = 4 };
static const int WIDTHS[HISTORY_COLUMNS] = {6, 20, 8, 16, 11, -8, -9, -6, -8};

const past_run *history_run_of(const stored_run *run, const history_point *point) {
    static const past_run UNKNOWN = {.started_at = "", .git_commit = "", .label = ""};
    return (size_t)point->run < run->history.count ? run->history.items[point->run] : &UNKNOWN;
}

const char *history_title(arena *pool, const stored_result *row) {
    return arena_format(pool, "%s on %s: %s", result_kernel(pool, row), result_place(pool, row),
                        result_case(pool, row));
}

void history_cells(arena *pool, const stored_run *run, const stored_result *row, size_t index,
                   const char *cells[HISTORY_COLUMNS]) {
    const history_point *point = &row->history.items[index];
    const past_run *then = history_run_of(run, point);
    double percent = 100 * (point_ratio_to_previous(row->history, index) - 1);
    cells[0] = arena_format(pool, "%lld", (long long)then->id);
    cells[1] = then->started_at;
    cells[2] = arena_format(pool, "%.8s", then->git_commit);
    cells[3] = then->label;
    cells[VERDICT_COLUMN] = STATUS_NAMES[point->status];
    cells[5] = arena_string(pool, format_error(point->max_rel_error).text);
    cells[6] = arena_string(pool, format_time(point_time(point)).text);
    cells[7] = arena_string(pool, format_share(point_margin(point)).text);
    cells[8] =
        isfinite(percent) ? arena_format(pool, "%+.*f%%", fabs(percent) < 99.95, percent) : "-";
}

/* `point` is NULL for the headings. */
static void print_cells(page *p, const char *const *cells, const history_point *point) {
    text_append(p->out, " ");
    for (size_t i = 0; i < HISTORY_COLUMNS; i++) {
        text_append(p->out, i <= VERDICT_COLUMN ? " " : "");
        if (i == VERDICT_COLUMN && point)
            page_status(p, point->status, cells[i], WIDTHS[i]);
        else
            layout_cell(p->out, cells[i], WIDTHS[i]);
    }
    layout_end_row(p->out);
}

void page_history(page *p) {
    print_cells(p, HISTORY_HEADINGS, NULL);
    FOR_EACH (row, p->run->results) {
        if (row->history.count)
            layout_line(p->out, 0, "%s", history_title(&p->pool, row));
        for (size_t i = 0; i < row->history.count; i++) {
            const char *cells[HISTORY_COLUMNS];
            history_cells(&p->pool, p->run, row, i, cells);
            print_cells(p, cells, &row->history.items[i]);
        }
    }
    text_append(p->out, "\n");
    layout_line(p->out, 2,
                "change: in time, from the run above; `tlbench compare` tells it from noise");
    text_append(p->out, "\n");
}
