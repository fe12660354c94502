#include "harness/report/results.h"

#include <stdlib.h>

bool result_passed(const json_t *row) {
    return string_equal(json_get_text(row, "status"), "pass");
}

bool result_skipped(const json_t *row) {
    return string_equal(json_get_text(row, "status"), "skip");
}

bool result_failed(const json_t *row) {
    return !result_passed(row) && !result_skipped(row);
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

json_t *results_group(const json_t *rows, const char *const *keys) {
    json_t *groups = json_array(), *by_key = json_object();
    text key = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        text_clear(&key);
        for (const char *const *name = keys; *name; name++) {
            json_append(&key, json_object_get(row, *name), JSON_ENCODE_ANY | JSON_COMPACT);
            text_append(&key, ",");
        }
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

const char *result_place(arena *pool, const json_t *row) {
    const char *tool = json_get_text(row, "sanitizer");
    return arena_format(pool, "%s%s%s", json_get_text(row, "device"), *tool ? " under " : "", tool);
}

const char *result_case(arena *pool, const json_t *row) {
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
