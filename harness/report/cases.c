#include "harness/report/page.h"

#include "harness/report/ratio.h"

#include <math.h>
#include <stdlib.h>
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
/* Within this factor of an empty kernel's time, a time says more about the API than the kernel. */
static const double NEAR_FLOOR = 2;

static const char *const CASE_KEYS[] = {"op",   "shape",        "dtype", "pattern",
                                        "seed", "case_options", NULL};

static double time_of(const json_t *row) {
    return result_passed(row) ? json_get_number(row, "median_ns") : NAN;
}

/* Fastest first; then those without a time; then failures, which are never ranked. */
static int by_rank(const void *a, const void *b) {
    const json_t *x = *(const json_t *const *)a, *y = *(const json_t *const *)b;
    double first = time_of(x), second = time_of(y);
    if (result_failed(x) != result_failed(y))
        return result_failed(x) - result_failed(y);
    if (isnan(first) != isnan(second))
        return isnan(first) ? 1 : -1;
    if (first < second || first > second)
        return first < second ? -1 : 1;
    return json_get_integer(x, "position") < json_get_integer(y, "position") ? -1 : 1;
}

/* The best time among the rows whose `key` is `value`. */
static double best_time(const json_t *rows, const char *key, const char *value) {
    double best = NAN;
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (string_equal(json_get_text(json_array_get(rows, i), key), value))
            best = fmin(best, time_of(json_array_get(rows, i)));
    return best;
}

static const char *device_label(page *p, const json_t *row) {
    return arena_format(&p->pool, "%s%s", json_get_text(row, "device"),
                        json_get_flag(row, "software") ? "*" : "");
}

static const char *kernel_label(page *p, const json_t *row) {
    const char *name = json_get_text(row, "kernel"), *declared = json_get_text(row, "precision");
    bool hip_elsewhere = string_equal(json_get_text(row, "language"), "hip") &&
                         !string_equal(json_get_text(row, "backend"), "hip");
    if (json_get_flag(row, "builtin") && strchr(name, '/'))
        name = strchr(name, '/') + 1;
    return arena_format(&p->pool, "%s%s%s%s%s%s", name, *declared ? " [" : "", declared,
                        *declared ? "]" : "", *json_get_text(row, "pinned") ? " [pinned]" : "",
                        hip_elsewhere ? " [as CUDA]" : "");
}

static const struct {
    char letter;
    const char *meaning;
} MARKS[] = {
    {'f', "under twice the launch floor, the time of an empty kernel"},
    {'h', "the queue could not be held, so a short time may be the host's"},
    {'n', "noisy: the samples spread widely, or other processes had the cores"},
    {'t', "the card was throttled"},
    {'!', "faster than the device's measured limit allows"},
};

static void print_marks(page *p, const json_t *row) {
    const bool applies[COUNT_OF(MARKS)] = {
        time_of(row) < NEAR_FLOOR * json_get_number(row, "floor_ns"),
        json_is_false(json_object_get(row, "held")), json_get_flag(row, "noisy"),
        *json_get_text(row, "throttle") != '\0', json_get_flag(row, "impossible")};
    text_append(p->out, " ");
    for (size_t i = 0; i < COUNT_OF(MARKS) && !isnan(time_of(row)); i++) {
        p->marks |= (unsigned)applies[i] << i;
        text_append_bytes(p->out, &MARKS[i].letter, applies[i]);
    }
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

static const char *percentage(page *p, double share, const char *suffix) {
    return isnan(share) ? "-"
                        : arena_format(&p->pool, "%.*f%%%s", share < 0.0995, 100 * share, suffix);
}

static void print_row(page *p, const json_t *row, double cpu_ns) {
    const char *status = json_get_text(row, "status");
    double ns = time_of(row);
    text_append(p->out, "  ");
    layout_cell(p->out, device_label(p, row), DEVICE + 1);
    layout_cell(p->out, kernel_label(p, row), KERNEL);
    text_append(p->out, " ");
    page_status(p, string_equal(status, "build_error") ? "build" : status, VERDICT);
    layout_cell(p->out, format_error(json_get_number(row, "max_rel_error")).text, -ERROR);
    layout_cell(p->out, format_time(ns).text, -TIME);
    layout_cell(
        p->out,
        percentage(p, (json_get_number(row, "high_ns") - json_get_number(row, "low_ns")) / 2 / ns,
                   ""),
        -INTERVAL);
    layout_cell(p->out,
                format_rate(json_get_number(row, "flops"), json_get_number(row, "bytes"), ns).text,
                -RATE);
    layout_cell(p->out,
                percentage(p, json_get_number(row, "limit_share"),
                           string_equal(json_get_text(row, "bound"), "memory") ? " mem" : " ops"),
                -LIMIT);
    layout_cell(p->out, format_ratio(cpu_ns / ns).text, -RATIO);
    print_marks(p, row);
    layout_end_row(p->out);
    if (!isnan(ns))
        print_details(p, row);
}

static bool is_rival(const json_t *row) {
    return !json_get_flag(row, "builtin") && time_of(row) > 0;
}

/* `rows` is ranked, so the first of a user's kernels on each device is the one to beat. */
static void print_duels(page *p, const json_t **rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t best = 0;
        while (best < i &&
               !(is_rival(rows[best]) && string_equal(json_get_text(rows[best], "device"),
                                                      json_get_text(rows[i], "device"))))
            best++;
        if (best == i || !is_rival(rows[i]))
            continue;
        time_ratio ratio = ratio_interleaved(rows[best], rows[i]);
        layout_line(
            p->out, 2,
            ratio.low > 1
                ? "on %s, %s is faster than %s: %.3f times as fast (%.3f to %.3f)"
                : "on %s, %s and %s cannot be told apart: %.3f times as fast (%.3f to %.3f)",
            json_get_text(rows[i], "device"), kernel_label(p, rows[best]), kernel_label(p, rows[i]),
            ratio.value, ratio.low, ratio.high);
    }
}

static void print_legend(page *p) {
    const char *cache = "";
    for (size_t i = 0; i < json_array_size(p->results) && !*cache; i++)
        cache = json_get_text(json_array_get(p->results, i), "cache");
    if (!*cache)
        return;
    layout_line(p->out, 2,
                "time: the median with a %s cache and its 95%% interval; limit: the share of the "
                "peak that binds",
                cache);
    for (size_t i = 0; i < COUNT_OF(MARKS); i++)
        if (p->marks >> i & 1)
            layout_line(p->out, 2, "%c: %s", MARKS[i].letter, MARKS[i].meaning);
    text_append(p->out, "\n");
}

static void print_case(page *p, const json_t *group) {
    const json_t **rows = xcalloc(json_array_size(group), sizeof(json_t *));
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(group); i++)
        if (!result_skipped(json_array_get(group, i)))
            rows[count++] = json_array_get(group, i);
    qsort(rows, count, sizeof(json_t *), by_rank);
    if (count)
        layout_line(p->out, 0, "%s", result_case(&p->pool, rows[0]));
    for (size_t i = 0; i < count; i++)
        print_row(p, rows[i], best_time(group, "backend", "cpu"));
    print_duels(p, rows, count);
    free(rows);
}

void page_cases(page *p) {
    if (results_count(p->results, result_skipped) == json_array_size(p->results))
        return;
    json_t *cases = results_group(p->results, CASE_KEYS);
    text_printf(p->out, "  %-*s %-*s %-*s%*s%*s%*s%*s%*s%*s\n", DEVICE, "device", KERNEL, "kernel",
                VERDICT, "verdict", ERROR, "error", TIME, "time", INTERVAL, "+/-", RATE, "rate",
                LIMIT, "limit", RATIO, "vs cpu");
    for (size_t i = 0; i < json_array_size(cases); i++)
        print_case(p, json_array_get(cases, i));
    json_decref(cases);
    text_append(p->out, "\n");
    print_legend(p);
}

/* "12 ok 0.31x": the cases run, and the geometric mean of its best kernel's speed-up over cpu. */
static const char *overview_cell(page *p, const json_t *cases, const char *device_id) {
    size_t ran = 0, failed = 0, timed = 0;
    double logs = 0;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *group = json_array_get(cases, i);
        bool any = false, bad = false;
        for (size_t j = 0; j < json_array_size(group); j++) {
            const json_t *row = json_array_get(group, j);
            bool here = string_equal(json_get_text(row, "device"), device_id);
            any |= here && !result_skipped(row);
            bad |= here && result_failed(row);
        }
        double ratio = best_time(group, "backend", "cpu") / best_time(group, "device", device_id);
        ran += any, failed += bad;
        if (isfinite(ratio))
            logs += log(ratio), timed++;
    }
    if (failed)
        return arena_format(&p->pool, "%zu of %zu FAIL", failed, ran);
    if (!ran)
        return "-";
    return arena_format(&p->pool, "%2zu ok %s", ran,
                        timed ? format_ratio(exp(logs / (double)timed)).text : "");
}

static void print_overview_row(page *p, const json_t *rows, size_t first, size_t end) {
    const json_t *devices = json_object_get(p->run, "devices");
    json_t *cases = rows ? results_group(rows, CASE_KEYS) : NULL;
    text_append(p->out, "  ");
    layout_cell(p->out, json_get_text(json_array_get(rows, 0), "op"), OP);
    for (size_t i = first; i < end; i++) {
        const json_t *column = json_array_get(devices, i);
        layout_cell(p->out,
                    rows ? overview_cell(p, cases, json_get_text(column, "device"))
                         : device_label(p, column),
                    OVERVIEW);
    }
    layout_end_row(p->out);
    json_decref(cases);
}

void page_overview(page *p) {
    static const char *const BY_OP[] = {"op", NULL};
    json_t *ops = results_group(p->results, BY_OP), *cases = results_group(p->results, CASE_KEYS);
    size_t devices = json_array_size(json_object_get(p->run, "devices")),
           across = (PAGE_WIDTH - 2 - OP) / OVERVIEW;
    if (json_array_size(cases) > 1)
        layout_line(p->out, 0,
                    "Cases run, and the best kernel's speed-up over cpu (geometric mean of the "
                    "cases that both ran)");
    for (size_t first = 0; json_array_size(cases) > 1 && first < devices; first += across) {
        print_overview_row(p, NULL, first, MIN(first + across, devices));
        for (size_t i = 0; i < json_array_size(ops); i++)
            print_overview_row(p, json_array_get(ops, i), first, MIN(first + across, devices));
        text_append(p->out, "\n");
    }
    json_decref(cases);
    json_decref(ops);
}
