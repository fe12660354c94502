/* One offline page: the files of html/, and the data that their script draws. */
#include "base/embedded.h"
#include "harness/report/comparison.h"
#include "harness/report/coverage.h"
#include "harness/report/diagnoses.h"
#include "harness/report/marks.h"
#include "harness/report/results.h"
#include "harness/report/speedups.h"
#include "harness/report/summary.h"

#include <string.h>

#define ASSETS "harness/report/html/"

/* Beyond this many results, only the summaries of failures bring their maps. */
enum { MOST_MAPS = 2000 };

static const char *const RESULT_FIELDS[] = {"id",
                                            "op",
                                            "dtype",
                                            "shape",
                                            "backend",
                                            "device",
                                            "kernel",
                                            "status",
                                            "cause",
                                            "reason",
                                            "warnings",
                                            "tier",
                                            "precision",
                                            "max_rel_error",
                                            "error_limit",
                                            "median_ns",
                                            "low_ns",
                                            "high_ns",
                                            "flops",
                                            "bytes",
                                            "bound",
                                            "limit_share",
                                            "speedup",
                                            "baseline_ratio",
                                            "baseline_kernel",
                                            "baseline_device",
                                            "device_name",
                                            NULL};
static const char *const ENTRY_FIELDS[] = {"op",      "dtype",     "device",     "kernel",
                                           "verdict", "gates",     "base_ns",    "new_ns",
                                           "ratio",   "ratio_low", "ratio_high", NULL};

/* Results are sent as columns, {name: {"values": [...], "texts": [...]}}, in which a text is
 * its index in `texts`: names and reasons repeat thousands of times. */
static void put(json_t *columns, const char *name, json_t *value) {
    json_t *column = json_object_get(columns, name);
    if (!column)
        json_object_set_new(columns, name,
                            column = json_pack("{s[] s[] s{}}", "values", "texts", "indices"));
    if (json_is_string(value)) {
        json_t *texts = json_object_get(column, "texts"),
               *indices = json_object_get(column, "indices");
        const char *string = json_string_value(value);
        if (!json_object_get(indices, string)) {
            json_object_set_new(indices, string, json_integer((json_int_t)json_array_size(texts)));
            json_array_append(texts, value);
        }
        value = json_object_get(indices, string);
    }
    json_array_append(json_object_get(column, "values"), value ? value : json_null());
}

static void put_new(json_t *columns, const char *name, json_t *value) {
    put(columns, name, value);
    json_decref(value);
}

static void put_naming(json_t *columns, arena *pool, const json_t *row, const char *const *fields) {
    for (; *fields; fields++)
        put(columns, *fields, json_object_get(row, *fields));
    put_new(columns, "case", json_text(result_case(pool, row)));
    put_new(columns, "label", json_text(result_kernel(pool, row)));
    put_new(columns, "place", json_text(result_place(pool, row)));
}

static json_t *finish_columns(json_t *columns) {
    const char *name;
    json_t *column;
    json_object_foreach (columns, name, column)
        json_object_del(column, "indices");
    return columns;
}

/* Each point as [run, passed, median, low, high, error]; nothing for this run alone. */
static json_t *compact_history(const json_t *row) {
    const json_t *points = json_object_get(row, "history");
    json_t *out = json_array_size(points) > 1 ? json_array() : NULL;
    for (size_t i = 0; out && i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        json_array_append_new(
            out, json_pack("[I i O? O? O? O?]", json_get_integer(point, "run"),
                           json_result_passed(point), json_object_get(point, "median_ns"),
                           json_object_get(point, "low_ns"), json_object_get(point, "high_ns"),
                           json_object_get(point, "max_rel_error")));
    }
    return out;
}

static json_t *result_columns(const json_t *rows) {
    json_t *columns = json_object(), *cases = results_by_case(rows);
    size_t maps = 0;
    for (size_t c = 0; c < json_array_size(cases); c++) {
        const json_t *group = json_array_get(cases, c);
        arena pool = {0};
        for (size_t i = 0; i < json_array_size(group); i++) {
            const json_t *row = json_array_get(group, i);
            json_t *map = json_object_get(row, "error_map");
            put_naming(columns, &pool, row, RESULT_FIELDS);
            put_new(columns, "case_index", json_integer((json_int_t)c));
            put_new(columns, "marks", json_text(marks_letters(marks_of(row)).text));
            put_new(columns, "history", compact_history(row));
            put_new(columns, "command",
                    json_result_failed(row) ? json_text(failure_command(&pool, row)) : NULL);
            put(columns, "detail", json_result_passed(row) ? NULL : json_object_get(row, "detail"));
            put(columns, "map", json_is_object(map) && maps++ < MOST_MAPS ? map : NULL);
        }
        arena_free(&pool);
    }
    json_decref(cases);
    return finish_columns(columns);
}

static void append_assets(text *out, const char *extension) {
    for (const embedded_file *file = EMBEDDED_FILES; file->path; file++)
        if (string_starts_with(file->path, ASSETS) && string_ends_with(file->path, extension))
            text_append(out, file->data);
}

/* Fills the template's {{style}}, {{data}} and {{script}}. Releases `data`. */
static void write_page(json_t *data, text *out) {
    const char *rest = embedded_find(ASSETS "page.html")->data;
    for (const char *gap; (gap = strstr(rest, "{{")); rest = strstr(gap, "}}") + 2) {
        text_append_bytes(out, rest, (size_t)(gap - rest));
        if (string_starts_with(gap, "{{data}}"))
            report_inert_json(data, JSON_COMPACT | JSON_REAL_PRECISION(6), out);
        else
            append_assets(out, string_starts_with(gap, "{{style}}") ? ".css" : ".js");
    }
    text_append(out, rest);
    json_decref(data);
}

static json_t *device_list(arena *pool, const json_t *run, const json_t *rows) {
    const json_t *devices = json_object_get(run, "devices");
    json_t *list = json_array();
    for (size_t i = 0; i < json_array_size(devices); i++) {
        json_t *device = json_copy(json_array_get(devices, i));
        json_object_set_new(device, "place", json_text(result_place(pool, device)));
        json_object_set_new(device, "peaks", json_text(summary_peaks(pool, device, rows)));
        json_array_append_new(list, device);
    }
    return list;
}

static void set(json_t *data, const char *name, json_t *value) {
    json_object_set_new(data, name, value ? value : json_null());
}

void report_html(const json_t *document, const report_style *style, text *out) {
    const json_t *run = json_object_get(document, "run"),
                 *rows = json_object_get(document, "results");
    arena pool = {0};
    ratio_columns ratios = speedups_columns(&pool, run, rows);
    json_t *data = json_pack("{ss s[]}", "kind", "run", "ratios");
    (void)style;
    for (size_t i = 0; i < ratios.count; i++)
        json_array_append_new(json_object_get(data, "ratios"),
                              json_pack("{ss ss ss}", "key", ratios.items[i].key, "heading",
                                        ratios.items[i].heading, "over", ratios.items[i].over));
    set(data, "verdict", json_text(summary_verdict(run, rows)));
    set(data, "title", json_text(summary_name(&pool, run)));
    set(data, "totals", json_text(summary_totals(&pool, run, rows)));
    set(data, "command", json_text(json_get_text(run, "command")));
    set(data, "origin", json_pack("[o]", json_text(summary_origin(&pool, run))));
    set(data, "remarks", summary_remarks(run, rows));
    set(data, "differences", summary_notes(run, "differs"));
    set(data, "failures", failures_summarise(rows));
    set(data, "verdicts", coverage_summarise_all(run, rows));
    set(data, "devices", device_list(&pool, run, rows));
    set(data, "device_notes", summary_device_notes(run, rows));
    set(data, "warnings", summary_warnings(rows, true));
    set(data, "skips", summary_skips(rows));
    set(data, "legend", marks_legend(rows, 0));
    set(data, "marks", marks_meanings());
    set(data, "runs", json_incref(json_object_get(run, "history")));
    set(data, "columns", result_columns(rows));
    write_page(data, out);
    arena_free(&pool);
}

static json_t *entry_columns(const json_t *entries) {
    static const char *const FLAGS[] = {"error_grew", "limit_loosened"};
    json_t *columns = json_object();
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i), *newer = json_object_get(entry, "new");
        arena pool = {0};
        put_naming(columns, &pool, entry, ENTRY_FIELDS);
        put(columns, "status", json_object_get(newer, "status"));
        put(columns, "cause", json_object_get(newer, "cause"));
        put_new(columns, "figures", json_text(comparison_figures(&pool, entry, "")));
        for (size_t f = 0; f < COUNT_OF(FLAGS); f++)
            put_new(columns, FLAGS[f],
                    json_get_flag(entry, FLAGS[f])
                        ? json_text(comparison_figures(&pool, entry, FLAGS[f]))
                        : NULL);
        arena_free(&pool);
    }
    return finish_columns(columns);
}

void report_comparison_html(const json_t *document, const report_style *style, text *out) {
    arena pool = {0};
    json_t *data = json_pack("{ss ss so sO}", "kind", "comparison", "title", "Comparison",
                             "remarks", comparison_remarks(document), "threshold",
                             json_object_get(document, "threshold"));
    json_t *origin = json_array();
    (void)style;
    summary_add(origin, "Base: %s", comparison_run(&pool, document, "base"));
    summary_add(origin, "New: %s", comparison_run(&pool, document, "new"));
    set(data, "origin", origin);
    set(data, "verdict", json_text(comparison_verdict(document)));
    set(data, "totals", json_text(comparison_totals(&pool, document)));
    set(data, "failures", comparison_failures(document));
    set(data, "columns", entry_columns(json_object_get(document, "results")));
    write_page(data, out);
    arena_free(&pool);
}
