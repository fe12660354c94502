#include "harness/analysis/results.h"

#include "base/numbering.h"

#include <math.h>
#include <stdlib.h>

size_t results_count(result_list rows, result_test *test) {
    size_t count = 0;
    FOR_EACH (row, rows)
        count += test(row);
    return count;
}

result_list results_where(arena *pool, result_list rows, result_test *test) {
    result_list kept = {0};
    FOR_EACH (row, rows)
        if (test(row))
            ARENA_PUSH(pool, &kept, row);
    return kept;
}

const stored_result *results_find(result_list rows, result_test *test) {
    FOR_EACH (row, rows)
        if (test(row))
            return row;
    return NULL;
}

result_counts results_tally(result_list rows) {
    return (result_counts){.passed = results_count(rows, result_passed),
                           .failed = results_count(rows, result_failed),
                           .skipped = results_count(rows, result_skipped)};
}

result_groups results_group(arena *pool, result_list rows, const result_field *fields) {
    result_groups groups = {0};
    numbering seen = {0};
    text key = {0};
    FOR_EACH (row, rows) {
        result_make_key(row, fields, &key);
        size_t index = numbering_add(&seen, text_string(&key), key.length);
        while (index >= groups.count)
            ARENA_PUSH(pool, &groups, (result_list){0});
        ARENA_PUSH(pool, &groups.items[index], row);
    }
    text_free(&key);
    numbering_free(&seen);
    return groups;
}

result_groups results_by_case(arena *pool, result_list rows) {
    return results_group(pool, rows,
                         RESULT_FIELDS(RESULT_op, RESULT_shape, RESULT_dtype, RESULT_pattern,
                                       RESULT_seed, RESULT_case_options));
}

result_groups results_by_kernel_and_place(arena *pool, result_list rows) {
    return results_group(pool, rows, RESULT_FIELDS(RESULT_kernel, RESULT_device, RESULT_sanitizer));
}

const char *results_distinct(arena *pool, result_list rows, result_field field) {
    result_groups groups = results_group(pool, rows, RESULT_FIELDS(field));
    text out = {0};
    for (size_t i = 0; i < groups.count; i++)
        text_printf(&out, "%s%s", i ? ", " : "",
                    field_text(&RESULT_TYPE, groups.items[i].items[0], field));
    return text_finish(&out, pool);
}

static int by_rank(const void *a, const void *b) {
    const stored_result *x = *(stored_result *const *)a, *y = *(stored_result *const *)b;
    double first = result_time(x), second = result_time(y);
    if (result_failed(x) != result_failed(y))
        return result_failed(x) - result_failed(y);
    if (isnan(first) != isnan(second))
        return isnan(first) ? 1 : -1;
    if (first < second || first > second)
        return first < second ? -1 : 1;
    return x->position < y->position ? -1 : 1;
}

static bool has_run(const stored_result *row) {
    return !result_skipped(row);
}

result_list results_ranked(arena *pool, result_list rows) {
    result_list ranked = results_where(pool, rows, has_run);
    if (ranked.count)
        qsort(ranked.items, ranked.count, sizeof(stored_result *), by_rank);
    return ranked;
}

stored_result *results_first_on(result_list rows, const char *device_id) {
    FOR_EACH (row, rows)
        if (string_equal(row->device, device_id))
            return row;
    return NULL;
}

result_list results_contenders(arena *pool, result_list rows) {
    result_groups groups = results_by_kernel_and_place(pool, rows);
    result_list contenders = {0};
    FOR_EACH (group, groups) {
        if (results_find(group, result_failed))
            continue;
        FOR_EACH (row, group)
            if (result_is_timed(row) && result_is_current(row))
                ARENA_PUSH(pool, &contenders, row);
    }
    return contenders;
}
