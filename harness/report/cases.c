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
    bool stands_out = p->points_at_users && result_is_users(row);
    text_append(p->out, stands_out ? "> " : "  ");
    layout_cell(p->out, result_device(&p->pool, row), DEVICE + 1);
    if (stands_out)
        page_bold_cell(p, result_kernel(&p->pool, row), p->kernel_width);
    else
        layout_cell(p->out, result_kernel(&p->pool, row), p->kernel_width);
    text_append(p->out, " ");
    page_status(p, row->status,
                row->status == STATUS_BUILD_ERROR ? "build" : STATUS_NAMES[row->status], VERDICT);
    layout_cell(p->out, format_error(row->max_rel_error).text, -ERROR);
    layout_cell(p->out, format_time(ns).text, -TIME);
    layout_cell(p->out, format_share(result_margin(row)).text, -INTERVAL);
    layout_cell(p->out, marks_rate(row).text, -RATE);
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

/* A second ratio takes what room the kernels' names can spare. */
static int kernel_width(page *p, speedup_kinds ratios) {
    size_t width = KERNEL - (ratios.count > 1 ? RATIO : 0);
    FOR_EACH (row, p->run->results)
        if (width < KERNEL && !result_skipped(row))
            width = MAX(width, strlen(result_kernel(&p->pool, row)));
    return (int)MIN(width, KERNEL);
}

void page_cases(page *p) {
    result_list all = p->run->results;
    if (results_count(all, result_skipped) == all.count)
        return;
    result_groups cases = results_by_case(&p->pool, all);
    speedup_kinds ratios = speedups_shown(p->run);
    size_t users = results_count(all, result_is_users);
    p->points_at_users = users && users < all.count;
    p->kernel_width = kernel_width(p, ratios);
    text_printf(p->out, "  %-*s %-*s %-*s%*s%*s%*s%*s%*s", DEVICE, "device", p->kernel_width,
                "kernel", VERDICT, "verdict", ERROR, "error", TIME, "time", INTERVAL, "+/-", RATE,
                "rate", LIMIT, "limit");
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
