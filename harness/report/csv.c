/* Comma-separated values, one line a result. */
#include "base/printable.h"
#include "harness/report/comparison.h"
#include "harness/report/history.h"

#include <string.h>

/* A column is a member's name, or "member.inner". New ones go last. */
static const char *const RUN_COLUMNS[] = {"run_id",
                                          "id",
                                          "op",
                                          "dtype",
                                          "shape",
                                          "pattern",
                                          "seed",
                                          "kernel",
                                          "tier",
                                          "precision",
                                          "backend",
                                          "device",
                                          "device_name",
                                          "sanitizer",
                                          "status",
                                          "reason",
                                          "max_rel_error",
                                          "error_limit",
                                          "correlation",
                                          "median_ns",
                                          "low_ns",
                                          "high_ns",
                                          "min_ns",
                                          "cache",
                                          "noisy",
                                          "flops",
                                          "bytes",
                                          "bound",
                                          "limit_share",
                                          "speedup",
                                          "baseline_ratio",
                                          "baseline_kernel",
                                          "baseline_device",
                                          "pinned",
                                          "tuned",
                                          "warnings",
                                          "reproduce",
                                          "params",
                                          "case_options",
                                          NULL};
static const char *const HISTORY_POINT_COLUMNS[] = {"result.op",           "result.dtype",
                                                    "result.shape",        "result.pattern",
                                                    "result.kernel",       "result.precision",
                                                    "result.device",       "run.id",
                                                    "run.started_at",      "run.git_commit",
                                                    "run.label",           "point.status",
                                                    "point.max_rel_error", "point.median_ns",
                                                    "point.low_ns",        "point.high_ns",
                                                    "result.case_options", NULL};
static const char *const HISTORY_POINT_HEADINGS =
    "op,dtype,shape,pattern,kernel,precision,device,run_id,started_at,git_commit,label,status,"
    "max_rel_error,median_ns,low_ns,high_ns,case_options\n";
static const char *const COMPARISON_COLUMNS[] = {"op",
                                                 "dtype",
                                                 "shape",
                                                 "pattern",
                                                 "kernel",
                                                 "precision",
                                                 "backend",
                                                 "device",
                                                 "sanitizer",
                                                 "verdict",
                                                 "gates",
                                                 "base_ns",
                                                 "new_ns",
                                                 "ratio",
                                                 "ratio_low",
                                                 "ratio_high",
                                                 "by_cpu_time",
                                                 "error_grew",
                                                 "limit_loosened",
                                                 "base.status",
                                                 "new.status",
                                                 "base.max_rel_error",
                                                 "new.max_rel_error",
                                                 "new.reason",
                                                 "case_options",
                                                 "only_tuned",
                                                 NULL};

/* A spreadsheet would run what starts like a formula, unless an apostrophe comes first. */
static void append_text(text *out, const char *string) {
    text plain = {0};
    printable_append(&plain, string, strlen(string), true);
    const char *first = text_string(&plain) + strspn(text_string(&plain), " \n");
    text_append(out, *first && strchr("=+-@\t", *first) ? "\"'" : "\"");
    for (const char *c = text_string(&plain); *c; c++)
        text_append_bytes(out, *c == '"' ? "\"\"" : c, *c == '"' ? 2 : 1);
    text_append(out, "\"");
    text_free(&plain);
}

static void append_value(text *out, const json_t *value) {
    text nested = {0};
    if (json_is_string(value)) {
        append_text(out, json_string_value(value));
    } else if (json_is_object(value) || json_is_array(value)) {
        json_append(&nested, value, JSON_COMPACT);
        append_text(out, text_string(&nested));
    } else if (json_is_real(value)) {
        text_printf(out, "%.15g", json_real_value(value));
    } else if (json_is_integer(value) || json_is_boolean(value)) {
        text_printf(out, "%lld", json_is_true(value) ? 1 : json_integer_value(value));
    }
    text_free(&nested);
}

static void append_line(text *out, const json_t *row, const char *const *columns) {
    for (; *columns; columns++) {
        size_t length = strcspn(*columns, ".");
        const json_t *value = json_object_getn(row, *columns, length);
        append_value(out,
                     (*columns)[length] ? json_object_get(value, *columns + length + 1) : value);
        text_append(out, columns[1] ? "," : "\n");
    }
}

static void append_table(text *out, const json_t *rows, const char *const *columns) {
    for (const char *const *name = columns; *name; name++) {
        for (const char *c = *name; *c; c++)
            text_append_bytes(out, *c == '.' ? "_" : c, 1);
        text_append(out, name[1] ? "," : "\n");
    }
    for (size_t i = 0; i < json_array_size(rows); i++)
        append_line(out, json_array_get(rows, i), columns);
}

static void append_history(text *out, const json_t *run, const json_t *rows) {
    text_append(out, HISTORY_POINT_HEADINGS);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i), *points = json_object_get(row, "history");
        for (size_t j = 0; j < json_array_size(points); j++) {
            const json_t *point = json_array_get(points, j);
            json_t *parts = json_pack("{sO sO sO?}", "result", row, "point", point, "run",
                                      history_run_of(run, point));
            append_line(out, parts, HISTORY_POINT_COLUMNS);
            json_decref(parts);
        }
    }
}

void report_csv(const json_t *document, const report_style *style, text *out) {
    if (style->history)
        append_history(out, json_object_get(document, "run"), json_object_get(document, "results"));
    else
        append_table(out, json_object_get(document, "results"), RUN_COLUMNS);
}

void report_comparison_csv(const json_t *document, const report_style *style, text *out) {
    (void)style;
    append_table(out, json_object_get(document, "results"), COMPARISON_COLUMNS);
}
