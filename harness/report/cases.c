#include "harness/report/page.h"

#include "harness/analysis/times.h"
#include "harness/report/marks.h"
#include "harness/report/speedup_words.h"

#include <math.h>
#include <string.h>

enum {
    DEVICE = 10,
    KERNEL = 19,
    VERDICT = 7,
    ERROR = 8,
    TIME = 9,
    INTERVAL = 6,
    RATE = 13,
    LIMIT = 10,
    RATIO = 8
};
enum { OP = 22, OVERVIEW = 15 };

static void print_marks(page *p, const stored_result *row) {
    unsigned marks = marks_of(row);
    p->marks |= marks;
    text_printf(p->out, " %s", marks_letters(marks).text);
}

static void print_details(page *p, const stored_result *row) {
    double fill_ns = row->fill_ns;
    if (*row->pinned)
        layout_line(p->out, 2 + DEVICE + 1, "checked and timed with constant inputs: %s",
                    row->pinned);
    if (fill_ns > 0)
        layout_line(p->out, 2 + DEVICE + 1, "of which %s for zero and fill",
                    format_time(fill_ns).text);
    if (!p->style->verbose)
        return;
    text line = {0};
    text_printf(&line, "%s to %s, minimum %s, spread %.1f%%, %lld samples of %lld",
                format_time(row->low_ns).text, format_time(row->high_ns).text,
                format_time(row->min_ns).text, 100 * row->spread, (long long)row->sample_count,
                (long long)row->sample_launches);
    if (row->core_mhz)
        text_printf(&line, ", %lld MHz", (long long)row->core_mhz);
    layout_line(p->out, 2 + DEVICE + 1, "%s", line.data);
    text_free(&line);
}

static int ratio_width(page *p, speedup_kind kind) {
    return MAX(RATIO, (int)strlen(speedup_heading(&p->pool, p->run, kind)) + 1);
}

static void print_row(page *p, const stored_result *row, speedup_kinds ratios) {
    double ns = result_time(row);
    text_append(p->out, "  ");
    layout_cell(p->out, result_device(&p->pool, row), DEVICE + 1);
    layout_cell(p->out, result_kernel(&p->pool, row), KERNEL);
    text_append(p->out, " ");
    page_status(p, row->status,
                row->status == STATUS_BUILD_ERROR ? "build" : STATUS_NAMES[row->status], VERDICT);
    layout_cell(p->out, format_error(row->max_rel_error).text, -ERROR);
    layout_cell(p->out, format_time(ns).text, -TIME);
    layout_cell(p->out, format_share(result_margin(row)).text, -INTERVAL);
    layout_cell(p->out, format_rate(row->flops, row->bytes, ns).text, -RATE);
    layout_cell(p->out, marks_limit(row).text, -LIMIT);
    for (size_t i = 0; i < ratios.count; i++)
        layout_cell(p->out, format_ratio(result_speedup(row, ratios.items[i])).text,
                    -ratio_width(p, ratios.items[i]));
    print_marks(p, row);
    layout_end_row(p->out);
    if (!isnan(ns))
        print_details(p, row);
}

static void print_duels(page *p, result_list ranked) {
    duel_list duels = speedups_duels(&p->pool, ranked);
    FOR_EACH (one, duels)
        layout_line(
            p->out, 2,
            one.is_decided
                ? "on %s, %s is faster than %s: %.3f times as fast (%.3f to %.3f)"
                : "on %s, %s and %s cannot be told apart: %.3f times as fast (%.3f to %.3f)",
            one.best->device, result_kernel(&p->pool, one.best), result_kernel(&p->pool, one.rival),
            one.ratio.value, one.ratio.low, one.ratio.high);
}

static void print_case(page *p, result_list rows, speedup_kinds ratios) {
    result_list ranked = results_ranked(&p->pool, rows);
    if (ranked.count)
        layout_line(p->out, 0, "%s", result_case(&p->pool, ranked.items[0]));
    FOR_EACH (row, ranked)
        print_row(p, row, ratios);
    page_lines(p, 2, "", speedup_name_baselines(&p->pool, ranked));
    print_duels(p, ranked);
}

void page_cases(page *p) {
    result_list all = p->run->results;
    if (results_count(all, result_skipped) == all.count)
        return;
    result_groups cases = results_by_case(&p->pool, all);
    speedup_kinds ratios = speedups_shown(p->run);
    text_printf(p->out, "  %-*s %-*s %-*s%*s%*s%*s%*s%*s", DEVICE, "device", KERNEL, "kernel",
                VERDICT, "verdict", ERROR, "error", TIME, "time", INTERVAL, "+/-", RATE, "rate",
                LIMIT, "limit");
    for (size_t i = 0; i < ratios.count; i++)
        layout_cell(p->out, speedup_heading(&p->pool, p->run, ratios.items[i]),
                    -ratio_width(p, ratios.items[i]));
    layout_end_row(p->out);
    FOR_EACH (rows, cases)
        print_case(p, rows, ratios);
    text_append(p->out, "\n");
    string_list legend = marks_legend(&p->pool, all, p->marks);
    page_lines(p, 2, "", legend);
    if (legend.count)
        text_append(p->out, "\n");
}

/* The columns of the devices from `first` to before `end`. */
static void print_overview_part(page *p, const run_overview *all, size_t first, size_t end) {
    text_printf(p->out, "  %*s", OP, "");
    for (size_t i = first; i < end; i++)
        layout_cell(p->out, stored_device_label(&p->pool, all->devices.items[i]), OVERVIEW);
    layout_end_row(p->out);
    FOR_EACH (row, all->rows) {
        text_append(p->out, "  ");
        layout_cell(p->out, row.op, OP);
        for (size_t i = first; i < end; i++)
            layout_cell(p->out, overview_cell_text(&p->pool, &row.cells[i]), OVERVIEW);
        layout_end_row(p->out);
    }
    text_append(p->out, "\n");
}

void page_overview(page *p) {
    enum { ACROSS = (PAGE_WIDTH - 2 - OP) / OVERVIEW };
    run_overview all = overview_of(&p->pool, p->run);
    if (all.case_count <= 1)
        return;
    layout_line(p->out, 0, "%s", overview_caption(&p->pool, p->run, &all));
    for (size_t first = 0; first < all.devices.count; first += ACROSS)
        print_overview_part(p, &all, first, MIN(first + ACROSS, all.devices.count));
}
