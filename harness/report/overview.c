#include "harness/report/overview.h"

#include "harness/report/layout.h"
#include "harness/report/results.h"
#include "harness/report/speedups.h"
#include "harness/report/summary.h"

#include <math.h>

typedef struct {
    size_t ran, failed, timed; /* cases */
    double logs;               /* of their best ratios */
    bool lower_precision;      /* in any of the best kernels */
} tally;

static void add_case(tally *t, const json_t *group, const char *device, const char *key) {
    const json_t *best = NULL;
    bool ran = false, failed = false, against_baselines = string_equal(key, "baseline_ratio");
    for (size_t i = 0; i < json_array_size(group); i++) {
        const json_t *row = json_array_get(group, i);
        if (!string_equal(json_get_text(row, "device"), device))
            continue;
        ran |= !json_result_skipped(row);
        failed |= json_result_failed(row);
        if (json_get_number(row, key) > (best ? json_get_number(best, key) : 0) &&
            !(against_baselines && json_result_is_baseline(row)))
            best = row;
    }
    t->ran += ran, t->failed += failed;
    if (best) {
        t->logs += log(json_get_number(best, key)), t->timed++;
        t->lower_precision |= *json_get_text(best, "precision") != '\0';
    }
}

/* "12 ok 0.31x". Gives whether it marked a lower precision. */
static bool add_cell(json_t *cells, const json_t *cases, const char *device, const char *key) {
    tally t = {0};
    for (size_t i = 0; i < json_array_size(cases); i++)
        add_case(&t, json_array_get(cases, i), device, key);
    if (t.failed)
        summary_add(cells, "%zu of %zu FAIL", t.failed, t.ran);
    else if (!t.ran)
        summary_add(cells, "-");
    else
        summary_add(cells, "%2zu ok %s%s", t.ran,
                    t.timed ? format_ratio(exp(t.logs / (double)t.timed)).text : "",
                    t.lower_precision ? "~" : "");
    return !t.failed && t.lower_precision;
}

json_t *overview_make(const json_t *run, const json_t *rows) {
    static const char *const BY_OP[] = {"op", NULL}, *const BY_DEVICE[] = {"device", NULL};
    arena pool = {0};
    ratio_column ratio = speedups_columns(&pool, run, rows).items[0];
    json_t *ops = results_group(rows, BY_OP), *table = json_pack("[[s]]", ""),
           *devices = results_group(json_object_get(run, "devices"), BY_DEVICE);
    size_t case_count = 0;
    bool marked = false;
    for (size_t d = 0; d < json_array_size(devices); d++)
        summary_add(json_array_get(table, 0), "%s",
                    result_device(&pool, json_array_get(json_array_get(devices, d), 0)));
    for (size_t i = 0; i < json_array_size(ops); i++) {
        const json_t *group = json_array_get(ops, i);
        json_t *cases = results_by_case(group),
               *cells = json_pack("[s]", json_get_text(json_array_get(group, 0), "op"));
        for (size_t d = 0; d < json_array_size(devices); d++)
            marked |= add_cell(
                cells, cases,
                json_get_text(json_array_get(json_array_get(devices, d), 0), "device"), ratio.key);
        case_count += json_array_size(cases);
        json_array_append_new(table, cells);
        json_decref(cases);
    }
    const char *caption = arena_format(
        &pool,
        "Cases run, and the best kernel's speed-up over %s (geometric mean of the cases that both "
        "ran%s)",
        ratio.over, marked ? "; ~ with a declared lower precision" : "");
    json_t *overview =
        case_count > 1 ? json_pack("{ss sO}", "caption", caption, "rows", table) : NULL;
    json_decref(table);
    json_decref(devices);
    json_decref(ops);
    arena_free(&pool);
    return overview;
}
