#include "harness/report/diagnoses.h"

#include "harness/report/layout.h"
#include "harness/report/results.h"

#include <string.h>

/* The one that was shrunk, else the first. */
static const json_t *representative(const json_t *group) {
    for (size_t i = 0; i < json_array_size(group); i++)
        if (json_is_object(json_object_get(json_array_get(group, i), "smallest")))
            return json_array_get(group, i);
    return json_array_get(group, 0);
}

/* What a reason says the wrong values have in common; "" if it says nothing. */
static const char *hint_of(const json_t *row) {
    const char *hint = strstr(json_get_text(row, "reason"), "; ");
    return hint ? hint + strlen("; ") : "";
}

/* A shrunk case may have too few elements to show a pattern that most of the others do. */
static const char *common_hint(const json_t *group, const json_t *shown) {
    enum { SAME_KIND = 16 }; /* characters, before any figure */
    size_t count = json_array_size(group), agreeing = 0;
    const char *hint = hint_of(json_array_get(group, count / 2));
    for (size_t i = 0; i < count; i++)
        agreeing += strncmp(hint, hint_of(json_array_get(group, i)), SAME_KIND) == 0;
    return agreeing * 2 > count && strncmp(hint, hint_of(shown), SAME_KIND) != 0 ? hint : "";
}

static const char *map_line(const json_t *map, size_t row) {
    const char *line = json_string_value(json_array_get(json_object_get(map, "cells"), row));
    return line ? line : "";
}

static size_t map_cells(const json_t *row) {
    const json_t *map = json_object_get(row, "error_map");
    return json_array_size(json_object_get(map, "cells")) * strlen(map_line(map, 0));
}

static const json_t *with_widest_map(const json_t *group, const json_t *shown) {
    for (size_t i = 0; i < json_array_size(group); i++)
        if (map_cells(json_array_get(group, i)) > map_cells(shown))
            shown = json_array_get(group, i);
    return shown;
}

static json_t *example_of(arena *pool, const json_t *row) {
    return json_pack("{so ss ss sO?}", "case", json_text(result_case(pool, row)), "reason",
                     json_get_text(row, "reason"), "detail", json_get_text(row, "detail"), "map",
                     json_object_get(row, "error_map"));
}

const char *failure_command(arena *pool, const json_t *row) {
    const char *command = json_get_text(row, "reproduce");
    return *command ? command
                    : arena_format(pool, "tlbench replay %lld", json_get_integer(row, "id"));
}

static json_t *summarise(const json_t *group) {
    arena pool = {0};
    const json_t *row = representative(group), *smallest = json_object_get(row, "smallest");
    const json_t *shown = json_is_object(smallest) ? smallest : row,
                 *widest = with_widest_map(group, shown);
    const char *condition = json_get_text(smallest, "condition");
    size_t count = json_array_size(group);
    json_t *failure = example_of(&pool, shown);
    json_object_update_new(
        failure,
        json_pack("{ss sb ss ss ss ss ss ss sb}", "kernel", json_get_text(row, "kernel"), "builtin",
                  json_get_flag(row, "builtin"), "place", result_place(&pool, row), "status",
                  json_get_text(row, "status"), "cause", json_get_text(row, "cause"), "extent",
                  arena_format(&pool, "%zu case%s%s%s", count, plural(count),
                               *condition ? ", only when " : "", condition),
                  "hint", common_hint(group, shown), "command",
                  failure_command(&pool, *json_get_text(shown, "reproduce") ? shown : row),
                  "shrunk", shown != row));
    if (!string_equal(json_get_text(row, "shape"), json_get_text(shown, "shape")))
        json_object_set_new(failure, "original", example_of(&pool, row));
    if (widest != shown)
        json_object_set_new(failure, "widest", example_of(&pool, widest));
    arena_free(&pool);
    return failure;
}

json_t *failures_summarise(const json_t *rows) {
    static const char *const KEYS[] = {"kernel", "device", "sanitizer", "status", "cause", NULL};
    json_t *failed = results_where(rows, json_result_failed), *groups = results_group(failed, KEYS),
           *failures = json_array();
    for (size_t i = 0; i < json_array_size(groups); i++)
        json_array_append_new(failures, summarise(json_array_get(groups, i)));
    json_decref(groups);
    json_decref(failed);
    return failures;
}

void failure_describe(const json_t *failure, text *out) {
    const char *hint = json_get_text(failure, "hint"), *detail = json_get_text(failure, "detail");
    if (!string_equal(json_get_text(failure, "status"), "build_error"))
        text_printf(out, "%s: %s\n", json_get_flag(failure, "shrunk") ? "smallest" : "case",
                    json_get_text(failure, "case"));
    text_printf(out, "%s\n", json_get_text(failure, "reason"));
    if (*hint)
        text_printf(out, "in most larger cases: %s\n", hint);
    text_printf(out, "%s%s", detail, *detail && !string_ends_with(detail, "\n") ? "\n" : "");
}

void failure_draw_map(const json_t *map, text *out) {
    const json_t *shape = json_object_get(map, "shape"), *cell = json_object_get(map, "cell");
    size_t height = json_array_size(json_object_get(map, "cells"));
    if (!height)
        return;
    text_append(out, json_get_text(map, "tensor"));
    for (size_t d = 0; d < json_array_size(shape); d++)
        text_printf(out, "%s%lld", d ? ", " : "[", json_integer_value(json_array_get(shape, d)));
    text_printf(
        out, "] in cells of %lld x %lld: x wrong, n not finite, u unwritten; capital if all\n",
        json_integer_value(json_array_get(cell, 0)), json_integer_value(json_array_get(cell, 1)));
    for (size_t row = 0; row < height; row++)
        text_printf(out, "%s\n", map_line(map, row));
}
