#include "harness/report/page.h"

#include "harness/report/marks.h"
#include "harness/report/overview.h"
#include "harness/report/ratio.h"
#include "harness/report/speedups.h"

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

static void print_marks(page *p, const json_t *row) {
    unsigned marks = marks_of(row);
    p->marks |= marks;
    text_printf(p->out, " %s", marks_letters(marks).text);
}

static void print_details(page *p, const json_t *row) {
    double fill_ns = json_get_number(row, "fill_ns");
    if (*json_get_text(row, "pinned"))
        layout_line(p->out, 2 + DEVICE + 1, "checked and timed with constant inputs: %s",
                    json_get_text(row, "pinned"));
    if (fill_ns > 0)
        layout_line(p->out, 2 + DEVICE + 1, "of which %s for zero and fill",
                    format_time(fill_ns).text);
    if (!p->style->verbose)
        return;
    text line = {0};
    text_printf(&line, "%s to %s, minimum %s, spread %.1f%%, %lld samples of %lld",
                format_time(json_get_number(row, "low_ns")).text,
                format_time(json_get_number(row, "high_ns")).text,
                format_time(json_get_number(row, "min_ns")).text,
                100 * json_get_number(row, "spread"), json_get_integer(row, "sample_count"),
                json_get_integer(row, "sample_launches"));
    if (json_get_integer(row, "core_mhz"))
        text_printf(&line, ", %lld MHz", json_get_integer(row, "core_mhz"));
    layout_line(p->out, 2 + DEVICE + 1, "%s", line.data);
    text_free(&line);
}

static int ratio_width(const ratio_column *column) {
    return MAX(RATIO, (int)strlen(column->heading) + 1);
}

static void print_row(page *p, const json_t *row, ratio_columns ratios) {
    const char *status = json_get_text(row, "status");
    double ns = json_result_time(row);
    text_append(p->out, "  ");
    layout_cell(p->out, result_device(&p->pool, row), DEVICE + 1);
    layout_cell(p->out, result_kernel(&p->pool, row), KERNEL);
    text_append(p->out, " ");
    page_status(p, string_equal(status, "build_error") ? "build" : status, VERDICT);
    layout_cell(p->out, format_error(json_get_number(row, "max_rel_error")).text, -ERROR);
    layout_cell(p->out, format_time(ns).text, -TIME);
    layout_cell(p->out, format_share(result_margin(row)).text, -INTERVAL);
    layout_cell(p->out,
                format_rate(json_get_number(row, "flops"), json_get_number(row, "bytes"), ns).text,
                -RATE);
    layout_cell(p->out, marks_limit(row).text, -LIMIT);
    for (size_t i = 0; i < ratios.count; i++)
        layout_cell(p->out, format_ratio(json_get_number(row, ratios.items[i].key)).text,
                    -ratio_width(&ratios.items[i]));
    print_marks(p, row);
    layout_end_row(p->out);
    if (!isnan(ns))
        print_details(p, row);
}

static bool is_rival(const json_t *row) {
    return !json_get_flag(row, "builtin") && json_result_is_current(row) &&
           json_result_time(row) > 0;
}

/* `rows` is ranked, so the first of a user's kernels on each device is the one to beat. */
static void print_duels(page *p, const json_t *rows) {
    json_t *leaders = json_object();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        const char *device = json_get_text(row, "device");
        const json_t *best = json_object_get(leaders, device);
        if (is_rival(row) && !best)
            json_object_set(leaders, device, row);
        if (!is_rival(row) || !best)
            continue;
        time_ratio ratio = ratio_interleaved(best, row);
        layout_line(
            p->out, 2,
            ratio.low > 1
                ? "on %s, %s is faster than %s: %.3f times as fast (%.3f to %.3f)"
                : "on %s, %s and %s cannot be told apart: %.3f times as fast (%.3f to %.3f)",
            device, result_kernel(&p->pool, best), result_kernel(&p->pool, row), ratio.value,
            ratio.low, ratio.high);
    }
    json_decref(leaders);
}

static void print_case(page *p, const json_t *group, ratio_columns ratios) {
    json_t *rows = results_ranked(group);
    if (json_array_size(rows))
        layout_line(p->out, 0, "%s", result_case(&p->pool, json_array_get(rows, 0)));
    for (size_t i = 0; i < json_array_size(rows); i++)
        print_row(p, json_array_get(rows, i), ratios);
    page_lines(p, 2, "", speedups_name_baselines(rows));
    print_duels(p, rows);
    json_decref(rows);
}

void page_cases(page *p) {
    if (results_count(p->results, json_result_skipped) == json_array_size(p->results))
        return;
    json_t *cases = results_by_case(p->results);
    ratio_columns ratios = speedups_columns(&p->pool, p->run, p->results);
    text_printf(p->out, "  %-*s %-*s %-*s%*s%*s%*s%*s%*s", DEVICE, "device", KERNEL, "kernel",
                VERDICT, "verdict", ERROR, "error", TIME, "time", INTERVAL, "+/-", RATE, "rate",
                LIMIT, "limit");
    for (size_t i = 0; i < ratios.count; i++)
        layout_cell(p->out, ratios.items[i].heading, -ratio_width(&ratios.items[i]));
    layout_end_row(p->out);
    for (size_t i = 0; i < json_array_size(cases); i++)
        print_case(p, json_array_get(cases, i), ratios);
    json_decref(cases);
    text_append(p->out, "\n");
    json_t *legend = marks_legend(p->results, p->marks);
    bool any = json_array_size(legend) > 0;
    page_lines(p, 2, "", legend);
    if (any)
        text_append(p->out, "\n");
}

static void print_overview_row(page *p, const json_t *cells, size_t first, size_t end) {
    text_append(p->out, "  ");
    layout_cell(p->out, json_string_value(json_array_get(cells, 0)), OP);
    for (size_t i = first; i < end; i++)
        layout_cell(p->out, json_string_value(json_array_get(cells, i)), OVERVIEW);
    layout_end_row(p->out);
}

void page_overview(page *p) {
    json_t *overview = overview_make(p->run, p->results);
    const json_t *rows = json_object_get(overview, "rows");
    size_t columns = json_array_size(json_array_get(rows, 0)),
           across = (PAGE_WIDTH - 2 - OP) / OVERVIEW;
    if (overview)
        layout_line(p->out, 0, "%s", json_get_text(overview, "caption"));
    for (size_t first = 1; first < columns; first += across) {
        for (size_t i = 0; i < json_array_size(rows); i++)
            print_overview_row(p, json_array_get(rows, i), first, MIN(first + across, columns));
        text_append(p->out, "\n");
    }
    json_decref(overview);
}
