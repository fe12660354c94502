#include "harness/report/history.h"

#include "harness/report/page.h"

#include <math.h>

const char *const HISTORY_HEADINGS[HISTORY_COLUMNS] = {
    "run", "started", "commit", "label", "verdict", "error", "time", "+/-", "change"};
enum { VERDICT_COLUMN = 4 };
static const int WIDTHS[HISTORY_COLUMNS] = {6, 20, 8, 16, 11, -8, -9, -6, -8};

const json_t *history_run_of(const json_t *run, const json_t *point) {
    return json_array_get(json_object_get(run, "history"), (size_t)json_get_integer(point, "run"));
}

void history_cells(arena *pool, const json_t *run, const json_t *row, size_t index,
                   const char *cells[HISTORY_COLUMNS]) {
    const json_t *points = json_object_get(row, "history"), *point = json_array_get(points, index);
    const json_t *then = history_run_of(run, point);
    double before = NAN;
    for (size_t i = index; i-- > 0 && isnan(before);)
        before = json_result_time(json_array_get(points, i));
    double change = 100 * (json_result_time(point) / before - 1);
    cells[0] = arena_format(pool, "%lld", json_get_integer(then, "id"));
    cells[1] = json_get_text(then, "started_at");
    cells[2] = arena_format(pool, "%.8s", json_get_text(then, "git_commit"));
    cells[3] = json_get_text(then, "label");
    cells[VERDICT_COLUMN] = json_get_text(point, "status");
    cells[5] = arena_string(pool, format_error(json_get_number(point, "max_rel_error")).text);
    cells[6] = arena_string(pool, format_time(json_result_time(point)).text);
    cells[7] = arena_string(pool, format_share(result_margin(point)).text);
    cells[8] = isfinite(change) ? arena_format(pool, "%+.*f%%", fabs(change) < 99.95, change) : "-";
}

static void print_cells(page *p, const char *const *cells, bool is_heading) {
    text_append(p->out, " ");
    for (size_t i = 0; i < HISTORY_COLUMNS; i++) {
        text_append(p->out, i <= VERDICT_COLUMN ? " " : "");
        if (i == VERDICT_COLUMN && !is_heading)
            page_status(p, cells[i], WIDTHS[i]);
        else
            layout_cell(p->out, cells[i], WIDTHS[i]);
    }
    layout_end_row(p->out);
}

void page_history(page *p) {
    print_cells(p, HISTORY_HEADINGS, true);
    for (size_t i = 0; i < json_array_size(p->results); i++) {
        const json_t *row = json_array_get(p->results, i);
        size_t count = json_array_size(json_object_get(row, "history"));
        if (count)
            layout_line(p->out, 0, "%s on %s: %s", result_kernel(&p->pool, row),
                        result_place(&p->pool, row), result_case(&p->pool, row));
        for (size_t j = 0; j < count; j++) {
            const char *cells[HISTORY_COLUMNS];
            history_cells(&p->pool, p->run, row, j, cells);
            print_cells(p, cells, false);
        }
    }
    text_append(p->out, "\n");
    layout_line(p->out, 2,
                "change: in time, from the run above; `tlbench compare` tells it from noise");
    text_append(p->out, "\n");
}
