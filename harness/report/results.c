#include "harness/report/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool json_result_passed(const json_t *row) {
    return string_equal(json_get_text(row, "status"), "pass");
}

bool json_result_skipped(const json_t *row) {
    return string_equal(json_get_text(row, "status"), "skip");
}

bool json_result_failed(const json_t *row) {
    return !json_result_passed(row) && !json_result_skipped(row);
}

bool json_result_is_baseline(const json_t *row) {
    return string_equal(json_get_text(row, "tier"), "baseline");
}

bool json_result_is_current(const json_t *row) {
    return !string_equal(json_get_text(row, "tier"), "earlier");
}

bool json_result_is_tuned(const json_t *row) {
    return json_get_flag(row, "tuned");
}

double json_result_time(const json_t *row) {
    return json_result_passed(row) ? json_get_number(row, "median_ns") : NAN;
}

double result_margin(const json_t *row) {
    return (json_get_number(row, "high_ns") - json_get_number(row, "low_ns")) / 2 /
           json_result_time(row);
}

size_t results_count(const json_t *rows, bool (*test)(const json_t *row)) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        count += test(json_array_get(rows, i));
    return count;
}

json_t *results_where(const json_t *rows, bool (*test)(const json_t *row)) {
    json_t *kept = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (test(json_array_get(rows, i)))
            json_array_append(kept, json_array_get(rows, i));
    return kept;
}

/* Most values are text, for which Jansson's encoder is many times slower than this. */
static void append_key(text *key, const json_t *value) {
    if (json_is_string(value))
        text_printf(key, "%zu:%s", json_string_length(value), json_string_value(value));
    else if (json_is_integer(value))
        text_printf(key, "%lld", json_integer_value(value));
    else if (json_is_object(value) ? json_object_size(value) > 0 : !json_is_null(value))
        json_append(key, value, JSON_ENCODE_ANY | JSON_COMPACT);
    text_append(key, ",");
}

json_t *results_group(const json_t *rows, const char *const *keys) {
    json_t *groups = json_array(), *by_key = json_object();
    text key = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        text_clear(&key);
        for (const char *const *name = keys; *name; name++)
            append_key(&key, json_object_get(row, *name));
        json_t *group = json_object_get(by_key, text_string(&key));
        if (!group) {
            json_array_append_new(groups, group = json_array());
            json_object_set(by_key, text_string(&key), group);
        }
        json_array_append(group, row);
    }
    text_free(&key);
    json_decref(by_key);
    return groups;
}

json_t *results_by_case(const json_t *rows) {
    static const char *const KEYS[] = {"op",   "shape",        "dtype", "pattern",
                                       "seed", "case_options", NULL};
    return results_group(rows, KEYS);
}

json_t *results_by_kernel_and_place(const json_t *rows) {
    static const char *const KEYS[] = {"kernel", "device", "sanitizer", NULL};
    return results_group(rows, KEYS);
}

static int by_rank(const void *a, const void *b) {
    const json_t *x = *(const json_t *const *)a, *y = *(const json_t *const *)b;
    double first = json_result_time(x), second = json_result_time(y);
    if (json_result_failed(x) != json_result_failed(y))
        return json_result_failed(x) - json_result_failed(y);
    if (isnan(first) != isnan(second))
        return isnan(first) ? 1 : -1;
    if (first < second || first > second)
        return first < second ? -1 : 1;
    return json_get_integer(x, "position") < json_get_integer(y, "position") ? -1 : 1;
}

json_t *results_ranked(const json_t *rows) {
    json_t **order = xcalloc(json_array_size(rows), sizeof(json_t *)), *ranked = json_array();
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!json_result_skipped(json_array_get(rows, i)))
            order[count++] = json_array_get(rows, i);
    qsort(order, count, sizeof(json_t *), by_rank);
    for (size_t i = 0; i < count; i++)
        json_array_append(ranked, order[i]);
    free(order);
    return ranked;
}

const char *results_distinct(arena *pool, const json_t *rows, const char *key) {
    const char *const keys[] = {key, NULL};
    json_t *groups = results_group(rows, keys);
    text out = {0};
    for (size_t i = 0; i < json_array_size(groups); i++)
        text_printf(&out, "%s%s", i ? ", " : "",
                    json_get_text(json_array_get(json_array_get(groups, i), 0), key));
    json_decref(groups);
    return text_finish(&out, pool);
}

const char *result_kernel(arena *pool, const json_t *row) {
    const char *name = json_get_text(row, "kernel"), *declared = json_get_text(row, "precision");
    if (json_get_flag(row, "builtin") && strchr(name, '/'))
        name = strchr(name, '/') + 1;
    return arena_format(pool, "%s%s%s%s%s%s", name, *declared ? " [" : "", declared,
                        *declared ? "]" : "", *json_get_text(row, "pinned") ? " [pinned]" : "",
                        json_result_is_tuned(row) ? " [tuned]" : "");
}

const char *result_settings(arena *pool, const json_t *row) {
    const json_t *words = json_object_get(row, "overrides");
    text out = {0};
    for (size_t i = 0; i < json_array_size(words); i++)
        if (json_is_string(json_array_get(words, i)))
            text_printf(&out, "%s%s", i ? " " : "", json_string_value(json_array_get(words, i)));
    return text_finish(&out, pool);
}

const char *result_device(arena *pool, const json_t *row) {
    return arena_format(pool, "%s%s", json_get_text(row, "device"),
                        json_get_flag(row, "software") ? "*" : "");
}

const char *result_place(arena *pool, const json_t *row) {
    const char *tool = json_get_text(row, "sanitizer");
    return arena_format(pool, "%s%s%s", json_get_text(row, "device"), *tool ? " under " : "", tool);
}

const char *result_case_without_files(arena *pool, const json_t *row) {
    const json_t *options = json_object_get(row, "case_options");
    const char *pattern = json_get_text(row, "pattern"), *name = json_get_text(options, "name");
    text out = {0};
    text_printf(&out, "%s %s ", json_get_text(row, "op"), json_get_text(row, "dtype"));
    if (*name)
        text_printf(&out, "\"%s\" ", name);
    text_append(&out, json_get_text(row, "shape"));
    if (!string_equal(pattern, "signed"))
        text_printf(&out, ", pattern %s", pattern);
    if (json_get_flag(options, "unaligned"))
        text_append(&out, ", unaligned");
    if (json_object_get(options, "launches"))
        text_printf(&out, ", %lld launches", json_get_integer(options, "launches"));
    if (json_object_get(options, "workers"))
        text_printf(&out, ", %lld workers", json_get_integer(options, "workers"));
    if (json_object_get(options, "error_limit"))
        text_printf(&out, ", error limit overridden: %g", json_get_number(options, "error_limit"));
    if (json_object_get(options, "correlation_limit"))
        text_printf(&out, ", correlation limit overridden: %g",
                    json_get_number(options, "correlation_limit"));
    return text_finish(&out, pool);
}

static json_t *input_files(const json_t *row) {
    return json_object_get(json_object_get(row, "case_options"), "inputs");
}

const char *result_case(arena *pool, const json_t *row) {
    text out = {0};
    const char *name;
    json_t *file;
    text_append(&out, result_case_without_files(pool, row));
    json_object_foreach (input_files(row), name, file)
        text_printf(&out, ", %s from %s", name, json_get_text(file, "file"));
    return text_finish(&out, pool);
}

const char *result_file_hashes(arena *pool, const json_t *row) {
    text out = {0};
    const char *name;
    json_t *file;
    json_object_foreach (input_files(row), name, file)
        text_printf(&out, "%s=%s ", name, json_get_text(file, "hash"));
    return text_finish(&out, pool);
}
