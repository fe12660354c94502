#include "harness/report/plot.h"

#include "harness/model/result_names.h"
#include "harness/report/layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PLOTS = 8, MOST_LINES = 6 };
enum { LABEL = 15, SPAN = 70, WIDTH = SPAN + MOST_LINES + 2, STEPS = 12, STEPS_A_LABEL = 4 };

typedef struct {
    const case_series *series;
    double top;                       /* the highest rate */
    char cells[STEPS + 1][WIDTH + 1]; /* from the bottom up */
} canvas;

/* The parts of a case's shape that belong to these parameters, or those that do not. */
static string_list shape_parts(arena *pool, const stored_result *row, string_list names,
                               bool among) {
    string_list parts = {0}, kept = {0};
    string_split(pool, row->shape, ',', &parts);
    FOR_EACH (part, parts)
        if ((string_list_find(&names, arena_copy(pool, part, strcspn(part, "="))) >= 0) == among)
            ARENA_PUSH(pool, &kept, part);
    free(parts.items);
    return kept;
}

const char *plot_title(arena *pool, const case_series *series) {
    stored_result shared = *series->points.items[0].rows.items[0];
    string_list fixed = shape_parts(pool, &shared, series->moving, false);
    text shape = {0};
    FOR_EACH (part, fixed) {
        text_separate(&shape, ",");
        text_append(&shape, part);
    }
    shared.shape = text_finish(&shape, pool);
    const char *title = result_case(pool, &shared);
    return string_trim(pool, title, strlen(title));
}

/* An option that merely defaults to a size is in no shape, and is not worth naming. */
const char *plot_axis(arena *pool, const case_series *series) {
    const stored_result *last = series->points.items[series->points.count - 1].rows.items[0];
    string_list followers = {.items = series->moving.items + 1, .count = series->moving.count - 1};
    string_list shown = shape_parts(pool, last, followers, true);
    text words = {0};
    text_append(&words, series->moving.items[0]);
    for (size_t i = 0; i < shown.count; i++)
        text_printf(&words, "%s%.*s", i ? ", " : ", with ", (int)strcspn(shown.items[i], "="),
                    shown.items[i]);
    return text_finish(&words, pool);
}

static short_text rate_text(const case_series *series, double rate) {
    return series->by_arithmetic ? format_flop_rate(rate) : format_byte_rate(rate);
}

/* The points stand evenly apart, which suits a range that adds and one that multiplies. */
static int column_of(const case_series *series, size_t point) {
    return 1 + (int)(point * SPAN / (series->points.count - 1));
}

static char *cells_at(canvas *c, double rate) {
    return c->cells[lround(STEPS * fmin(fmax(rate / c->top, 0), 1))];
}

static void draw_joins(canvas *c, const series_line *line) {
    for (size_t i = 1; i < c->series->points.count; i++) {
        double from = series_rate(c->series, line->rows[i - 1]),
               to = series_rate(c->series, line->rows[i]);
        int left = column_of(c->series, i - 1), right = column_of(c->series, i);
        for (int x = left + 2; x < right - 1 && !isnan(from + to); x += 2)
            cells_at(c, from + (to - from) * (x - left) / (right - left))[x] = '.';
    }
}

/* A letter that would hide another stands to its right, as far as the next point leaves room. */
static void draw_letters(canvas *c, const series_line *line, char letter) {
    int room = MIN(MOST_LINES, MAX(1, column_of(c->series, 1) - 2));
    for (size_t i = 0; i < c->series->points.count; i++) {
        double rate = series_rate(c->series, line->rows[i]);
        if (isnan(rate))
            continue;
        char *place = cells_at(c, rate) + column_of(c->series, i);
        int taken = (int)strcspn(place, " .");
        if (taken < room)
            place[taken] = letter;
    }
}

static void append_axis(arena *pool, const case_series *series, text *out) {
    char rule[WIDTH + 1] = "";
    text labels = {0};
    memset(rule, '-', WIDTH);
    for (size_t i = 0; i < series->points.count; i++) {
        const char *label = arena_format(pool, "%.10g", series->points.items[i].at);
        int column = column_of(series, i);
        int start = LABEL + 2 + column - (int)(strlen(label) - 1) / 2;
        if (start < (int)labels.length + 2)
            continue;
        text_printf(&labels, "%*s%s", start - (int)labels.length, "", label);
        rule[column] = '+';
    }
    text_printf(out, "%*s +%s\n%s\n", LABEL, "", rule, text_finish(&labels, pool));
}

static void append_canvas(const canvas *c, text *out) {
    for (int step = STEPS; step >= 0; step--) {
        short_text rate = rate_text(c->series, c->top * step / STEPS);
        text_printf(out, "%*s |%s", LABEL,
                    !step                  ? "0"
                    : step % STEPS_A_LABEL ? ""
                                           : rate.text,
                    c->cells[step]);
        layout_end_row(out);
    }
}

/* The point of its highest rate. */
static size_t find_peak(const case_series *series, const series_line *line) {
    size_t peak = 0;
    for (size_t i = 0; i < series->points.count; i++)
        if (!result_is_timed(line->rows[peak]) ||
            series_rate(series, line->rows[i]) > series_rate(series, line->rows[peak]))
            peak = i;
    return peak;
}

static void append_key(arena *pool, const case_series *series, const series_line *line, char letter,
                       text *out) {
    const char *along = series->moving.items[0], *fault = "";
    size_t peak = find_peak(series, line);
    for (size_t i = 0; i < series->points.count && !*fault; i++)
        if (result_failed(line->rows[i]))
            fault = arena_format(pool, "; FAILS at %s=%.10g", along, series->points.items[i].at);
    layout_line(out, 2, "%c  %s on %s: at most %s, at %s=%.10g%s", letter,
                result_kernel(pool, line->sample), result_device(pool, line->sample),
                rate_text(series, series_rate(series, line->rows[peak])).text, along,
                series->points.items[peak].at, fault);
}

static void append_plot(arena *pool, const case_series *series, text *out) {
    line_list lines = series_lines(pool, series);
    size_t hidden = lines.count - MIN(lines.count, MOST_LINES);
    canvas c = {.series = series};
    lines.count -= hidden;
    for (int step = 0; step <= STEPS; step++)
        memset(c.cells[step], ' ', WIDTH);
    FOR_EACH (line, lines)
        c.top = fmax(c.top, series_rate(series, line.rows[find_peak(series, &line)]));
    FOR_EACH (line, lines)
        draw_joins(&c, &line);
    for (size_t i = 0; i < lines.count; i++)
        draw_letters(&c, &lines.items[i], (char)('A' + i));
    layout_line(out, 0, "%s: rate against %s", plot_title(pool, series), plot_axis(pool, series));
    append_canvas(&c, out);
    append_axis(pool, series, out);
    for (size_t i = 0; i < lines.count; i++)
        append_key(pool, series, &lines.items[i], (char)('A' + i), out);
    if (hidden)
        layout_line(out, 2, "and %zu more; `report --kernel` and `--backend` choose", hidden);
}

string_list plot_sweeps(arena *pool, const stored_run *run) {
    result_groups cases = results_by_case(pool, run->results);
    series_list all = series_find(pool, cases);
    string_list plots = {0};
    if (!series_hold_all(all, cases))
        return plots;
    for (size_t i = 0; i < MIN(all.count, MOST_PLOTS); i++) {
        text plot = {0};
        append_plot(pool, &all.items[i], &plot);
        ARENA_PUSH(pool, &plots, text_finish(&plot, pool));
    }
    if (all.count > MOST_PLOTS)
        ARENA_PUSH(
            pool, &plots,
            arena_format(pool, "The plots of all %zu sweeps are in --format html.\n", all.count));
    return plots;
}
