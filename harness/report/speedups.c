#include "harness/report/speedups.h"

#include "harness/report/results.h"
#include "harness/report/summary.h"

#include <math.h>
#include <string.h>

static bool agree(const json_t *a, const json_t *b, const char *key) {
    return string_equal(json_get_text(a, key), json_get_text(b, key));
}

/* Within one API, two devices of one name are two cards. OpenGL adds "/PCIe/SSE2" to a name. */
static bool share_a_card(const json_t *a, const json_t *b) {
    const char *first = json_get_text(a, "device_name"), *second = json_get_text(b, "device_name");
    size_t length = strcspn(first, "/");
    return length == strcspn(second, "/") && strncmp(first, second, length) == 0 &&
           (agree(a, b, "device") || !agree(a, b, "backend"));
}

static bool is_timed_baseline(const json_t *row) {
    return json_result_is_baseline(row) && json_result_time(row) > 0;
}

/* `baselines` is ranked. */
static void measure_against(json_t *row, const json_t *baselines, arena *pool) {
    for (size_t i = 0; json_result_time(row) > 0 && i < json_array_size(baselines); i++) {
        const json_t *best = json_array_get(baselines, i);
        if (share_a_card(row, best)) {
            json_object_update_new(row,
                                   json_pack("{sf ss ss}", "baseline_ratio",
                                             json_result_time(best) / json_result_time(row),
                                             "baseline_kernel", result_kernel(pool, best),
                                             "baseline_device", json_get_text(best, "device")));
            return;
        }
    }
}

void speedups_over_baselines(json_t *rows) {
    if (!results_count(rows, is_timed_baseline))
        return;
    json_t *cases = results_by_case(rows);
    arena pool = {0};
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *group = json_array_get(cases, i);
        json_t *timed = results_where(group, is_timed_baseline), *ranked = results_ranked(timed);
        for (size_t j = 0; j < json_array_size(group); j++)
            measure_against(json_array_get(group, j), ranked, &pool);
        json_decref(ranked);
        json_decref(timed);
    }
    arena_free(&pool);
    json_decref(cases);
}

void speedups_over_place(json_t *rows, const char *place) {
    json_t *cases = results_by_case(rows);
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *group = json_array_get(cases, i);
        double best = NAN;
        for (size_t j = 0; j < json_array_size(group); j++) {
            const json_t *row = json_array_get(group, j);
            if (string_equal(json_get_text(row, "backend"), place) ||
                string_equal(json_get_text(row, "device"), place))
                best = fmin(best, json_result_time(row));
        }
        for (size_t j = 0; j < json_array_size(group); j++) {
            json_t *row = json_array_get(group, j),
                   *speedup = json_real(best / json_result_time(row));
            json_object_set_new(row, "speedup", speedup ? speedup : json_null());
        }
    }
    json_decref(cases);
}

bool speedups_has_baseline(const json_t *row) {
    return json_get_number(row, "baseline_ratio") > 0;
}

json_t *speedups_name_baselines(const json_t *rows) {
    static const char *const KEYS[] = {"baseline_kernel", "baseline_device", NULL};
    json_t *measured = results_where(rows, speedups_has_baseline),
           *groups = results_group(measured, KEYS), *lines = json_array();
    arena pool = {0};
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i), *first = json_array_get(group, 0);
        summary_add(lines, "lib for %s: %s on %s", results_distinct(&pool, group, "device"),
                    json_get_text(first, "baseline_kernel"),
                    json_get_text(first, "baseline_device"));
    }
    arena_free(&pool);
    json_decref(groups);
    json_decref(measured);
    return lines;
}

ratio_columns speedups_columns(arena *pool, const json_t *run, const json_t *rows) {
    const char *chosen = json_get_text(run, "speedup_over"), *place = *chosen ? chosen : "cpu";
    bool has_baselines = results_count(rows, speedups_has_baseline) > 0;
    ratio_columns columns = {0};
    if (*chosen || !has_baselines)
        columns.items[columns.count++] =
            (ratio_column){"speedup", arena_format(pool, "vs %s", place), place};
    if (has_baselines)
        columns.items[columns.count++] =
            (ratio_column){"baseline_ratio", "vs lib", "the best baseline"};
    return columns;
}
