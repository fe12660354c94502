#include "harness/report/failure_words.h"

#include "harness/model/result_names.h"
#include "harness/report/layout.h"

const char *failure_extent(arena *pool, const failure_group *failure) {
    const char *condition = failure->shown->condition;
    return arena_format(pool, "%zu case%s%s%s", failure->count, plural(failure->count),
                        *condition ? ", only when " : "", condition);
}

const char *failure_title(arena *pool, const failure_group *failure) {
    const stored_result *row = failure->example;
    return arena_format(pool, "%s: %s on %s, %s", STATUS_NAMES[row->status], row->kernel,
                        result_place(pool, row), failure_extent(pool, failure));
}

const char *failure_command(arena *pool, const failure_group *failure) {
    return result_command(pool, *failure->shown->reproduce ? failure->shown : failure->example);
}

const char *result_command(arena *pool, const stored_result *row) {
    return *row->reproduce ? row->reproduce
                           : arena_format(pool, "tlbench replay %lld", (long long)row->id);
}

const char *failure_case_line(arena *pool, const failure_group *failure) {
    if (failure->example->status == STATUS_BUILD_ERROR)
        return "";
    stored_result shown = *failure->shown; /* a smallest case is stored without its options */
    shown.case_options.types = failure->example->case_options.types;
    return arena_format(pool, "%s: %s", failure->shown != failure->example ? "smallest" : "case",
                        result_case(pool, &shown));
}

bool failure_changed_shape(const failure_group *failure) {
    return !string_equal(failure->example->shape, failure->shown->shape);
}

void failure_describe(const failure_group *failure, text *out) {
    arena pool = {0};
    const char *detail = failure->shown->detail, *case_line = failure_case_line(&pool, failure);
    text_printf(out, "%s%s%s\n", case_line, *case_line ? "\n" : "", failure->shown->reason);
    if (*failure->hint)
        text_printf(out, "in most larger cases: %s\n", failure->hint);
    text_printf(out, "%s%s", detail, *detail && !string_ends_with(detail, "\n") ? "\n" : "");
    arena_free(&pool);
}

static long long cell_size(const stored_map *map, size_t axis) {
    return axis < map->cell.count ? map->cell.items[axis] : 0;
}

void failure_draw_map(const stored_map *map, text *out) {
    if (!map->cells.count)
        return;
    text_append(out, map->tensor);
    for (size_t d = 0; d < map->shape.count; d++)
        text_printf(out, "%s%lld", d ? ", " : "[", (long long)map->shape.items[d]);
    text_printf(out,
                "] in cells of %lld x %lld: x wrong, n not finite, u unwritten; capital if all\n",
                cell_size(map, 0), cell_size(map, 1));
    FOR_EACH (line, map->cells)
        text_printf(out, "%s\n", line);
}
