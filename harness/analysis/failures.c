#include "harness/analysis/failures.h"

#include "harness/analysis/results.h"

#include <string.h>

static bool was_shrunk(const stored_result *row) {
    return row->smallest;
}

/* A shrunk case may have too few elements to show a pattern that most of the others do. */
static const char *common_hint(result_list rows, const stored_result *shown) {
    enum { SAME_KIND = 16 }; /* characters, before any figure */
    const char *hint = rows.items[rows.count / 2]->hint;
    size_t agreeing = 0;
    FOR_EACH (row, rows)
        agreeing += strncmp(hint, row->hint, SAME_KIND) == 0;
    return agreeing * 2 > rows.count && strncmp(hint, shown->hint, SAME_KIND) != 0 ? hint : "";
}

static size_t map_cells(const stored_result *row) {
    const string_list *lines = &row->error_map.cells;
    return lines->count ? lines->count * strlen(lines->items[0]) : 0;
}

static failure_group summarise(result_list rows) {
    const stored_result *shrunk = results_find(rows, was_shrunk);
    failure_group group = {.count = rows.count,
                           .example = shrunk ? shrunk : rows.items[0],
                           .shown = shrunk ? shrunk->smallest : rows.items[0]};
    group.widest = group.shown;
    FOR_EACH (row, rows)
        if (map_cells(row) > map_cells(group.widest))
            group.widest = row;
    group.hint = common_hint(rows, group.shown);
    return group;
}

static void add_by_place(arena *pool, result_list rows, failure_list *failures) {
    while (rows.count) {
        result_list same = {0}, others = {0};
        FOR_EACH (row, rows) {
            result_list *side = string_equal(row->place, rows.items[0]->place) ? &same : &others;
            ARENA_PUSH(pool, side, row);
        }
        ARENA_PUSH(pool, failures, summarise(same));
        rows = others;
    }
}

bool failure_is_repeated(result_list all, const failure_group *failure) {
    const stored_result *own = failure->example;
    if (!*own->place || own->smallest)
        return false;
    FOR_EACH (row, all)
        if (row->smallest && string_equal(row->place, own->place) &&
            string_equal(row->kernel, own->kernel) && cause_equal(&row->cause, &own->cause))
            return true;
    return false;
}

failure_list failures_group(arena *pool, result_list rows) {
    result_groups groups = results_group(
        pool, results_where(pool, rows, result_failed),
        RESULT_FIELDS(RESULT_kernel, RESULT_device, RESULT_sanitizer, RESULT_status, RESULT_cause));
    failure_list failures = {0};
    FOR_EACH (alike, groups)
        add_by_place(pool, alike, &failures);
    return failures;
}
