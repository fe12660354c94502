#include "harness/report/overview_words.h"

#include "harness/model/result_names.h"
#include "harness/report/layout.h"
#include "harness/report/speedup_words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED_OPS = 4 };

/* It would be shown as 1.00x. */
static bool is_level(double ratio) {
    return fmax(ratio, 1 / ratio) < 1.005;
}

const char *overview_gap_text(arena *pool, double ratio) {
    return is_level(ratio) ? "as fast"
                           : arena_format(pool, "%s %s", format_ratio(fmax(ratio, 1 / ratio)).text,
                                          ratio > 1 ? "slower" : "faster");
}

const char *overview_speed_text(arena *pool, const overview_row *row, const overview_cell *cell) {
    double ratio = gap_ratio(&cell->behind);
    if (!row->leader || isnan(ratio))
        return "";
    if (cell == row->leader)
        return "fastest";
    return arena_format(pool, "%s%s", overview_gap_text(pool, ratio),
                        is_level(ratio) || gap_is_decided(&cell->behind) ? "" : "?");
}

typedef ARRAY(const overview_row *) row_list;

static int by_lead(const void *a, const void *b) {
    const overview_row *x = *(const overview_row *const *)a, *y = *(const overview_row *const *)b;
    double first = gap_ratio(&x->second->behind), second = gap_ratio(&y->second->behind);
    return first != second ? (first > second ? -1 : 1) : strcmp(x->op, y->op);
}

/* Those that a device leads clearly, by the size of the lead; with -1, those that none does. */
static row_list rows_led_by(arena *pool, const run_overview *all, ptrdiff_t column) {
    row_list rows = {0};
    for (size_t i = 0; i < all->rows.count; i++) {
        const overview_row *row = &all->rows.items[i];
        if (row->leader &&
            column == (overview_has_clear_leader(row) ? row->leader - row->cells : -1))
            ARENA_PUSH(pool, &rows, row);
    }
    if (rows.count && column >= 0)
        qsort(rows.items, rows.count, sizeof(const overview_row *), by_lead);
    return rows;
}

static void append_ops(arena *pool, const run_overview *all, row_list rows, text *words) {
    size_t named = rows.count <= MOST_NAMED_OPS ? rows.count : MOST_NAMED_OPS - 1;
    for (size_t i = 0; i < named; i++) {
        const overview_row *row = rows.items[i];
        text_printf(words, "%s%s", !i ? "" : i + 1 == rows.count ? " and " : ", ", row->op);
        if (overview_has_clear_leader(row))
            text_printf(words, " (%s over %s)", format_ratio(gap_ratio(&row->second->behind)).text,
                        stored_device_label(pool, all->devices.items[row->second - row->cells]));
    }
    if (named < rows.count)
        text_printf(words, " and %zu more ops", rows.count - named);
    text_append(words, ".");
}

const char *overview_headline(arena *pool, const run_overview *all) {
    text words = {0};
    for (size_t i = 0; i < all->devices.count; i++) {
        row_list led = rows_led_by(pool, all, (ptrdiff_t)i);
        if (!led.count)
            continue;
        text_separate(&words, " ");
        text_printf(&words, "%s is fastest for ", stored_device_label(pool, all->devices.items[i]));
        append_ops(pool, all, led, &words);
    }
    row_list open = rows_led_by(pool, all, -1);
    if (open.count) {
        text_separate(&words, " ");
        text_append(&words, "No device is clearly fastest for ");
        append_ops(pool, all, open, &words);
    }
    return text_finish(&words, pool);
}

static const char *cell_text(arena *pool, const run_overview *all, const overview_row *row,
                             const overview_cell *cell) {
    bool is_over_place = all->kind == SPEEDUP_OVER_PLACE;
    const char *speed = !is_over_place ? overview_speed_text(pool, row, cell)
                        : isnan(cell->speedup)
                            ? ""
                            : arena_string(pool, format_ratio(cell->speedup).text);
    size_t cases = *speed && !is_over_place ? cell->behind.cases : cell->ran;
    if (cell->failed)
        return arena_format(pool, "%zu of %zu FAIL", cell->failed, cell->ran);
    if (!cell->ran)
        return "-";
    return arena_format(pool, "%s%s%s", *speed ? speed : "ok", cell->lower_precision ? "~" : "",
                        cases < row->cases ? arena_format(pool, " (%zu)", cases) : "");
}

/* The leader's, or that of the only device that has one. */
static double speedup_over_baselines(const run_overview *all, const overview_row *row) {
    double best = NAN;
    if (row->leader)
        return row->leader->speedup;
    for (size_t i = 0; i < all->devices.count; i++)
        best = fmax(best, row->cells[i].speedup);
    return best;
}

static string_list explain_marks(arena *pool, const overview_table *table) {
    static const char *const LEGEND[] = {
        "?: within the noise", "~: with a declared lower precision", "(N): on only N of the cases"};
    string_list lines = {0};
    for (size_t mark = 0; mark < COUNT_OF(LEGEND); mark++) {
        bool is_used = false;
        FOR_EACH (cells, table->rows)
            for (size_t i = 1; i < cells.count; i++)
                is_used |= strchr(cells.items[i], *LEGEND[mark]) != NULL;
        if (is_used)
            ARENA_PUSH(pool, &lines, LEGEND[mark]);
    }
    return lines;
}

overview_table overview_tabulate(arena *pool, const stored_run *run, const run_overview *all) {
    overview_table table = {.caption = "Verdicts by op and device"};
    bool has_baselines = false;
    FOR_EACH (row, all->rows) {
        has_baselines |=
            all->kind == SPEEDUP_OVER_BASELINE && speedup_over_baselines(all, &row) > 0;
        if (row.leader)
            table.caption = "Each device's best kernel against the fastest device's (geometric "
                            "mean of the cases that both ran)";
    }
    if (all->kind == SPEEDUP_OVER_PLACE)
        table.caption = arena_format(
            pool, "The best kernel's speed-up over %s (geometric mean of the cases that both ran)",
            speedups_place(run));
    ARENA_PUSH(pool, &table.headings, "");
    ARENA_PUSH(pool, &table.headings, "cases");
    FOR_EACH (used, all->devices)
        ARENA_PUSH(pool, &table.headings, stored_device_label(pool, used));
    if (has_baselines)
        ARENA_PUSH(pool, &table.headings, speedup_heading(pool, run, all->kind));
    for (size_t r = 0; all->case_count > 1 && all->devices.count && r < all->rows.count; r++) {
        const overview_row *row = &all->rows.items[r];
        string_list cells = {0};
        ARENA_PUSH(pool, &cells, row->op);
        ARENA_PUSH(pool, &cells, arena_format(pool, "%zu", row->cases));
        for (size_t i = 0; i < all->devices.count; i++)
            ARENA_PUSH(pool, &cells, cell_text(pool, all, row, &row->cells[i]));
        if (has_baselines)
            ARENA_PUSH(pool, &cells,
                       arena_string(pool, format_ratio(speedup_over_baselines(all, row)).text));
        ARENA_PUSH(pool, &table.rows, cells);
    }
    table.legend = explain_marks(pool, &table);
    if (has_baselines)
        ARENA_PUSH(pool, &table.legend,
                   "vs lib: the fastest device's speed-up over the best baseline");
    return table;
}
