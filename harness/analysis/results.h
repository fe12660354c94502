/* Counting, choosing and grouping results. Lists that these give live in `pool`. */
#pragma once

#include "harness/model/run.h"

typedef bool result_test(const stored_result *row);

size_t results_count(result_list rows, result_test *test);
result_list results_where(arena *pool, result_list rows, result_test *test);
/* The first that meets `test`, or NULL. */
const stored_result *results_find(result_list rows, result_test *test);
/* Likewise, on a device. */
stored_result *results_first_on(result_list rows, const char *device_id);

typedef struct {
    size_t passed, failed, skipped;
} result_counts;

result_counts results_tally(result_list rows);

/* No group is empty. */
typedef ARRAY(result_list) result_groups;

/* The rows that agree on all `fields`, in order of first appearance. */
result_groups results_group(arena *pool, result_list rows, const result_field *fields);
result_groups results_by_case(arena *pool, result_list rows);
result_groups results_by_kernel_and_place(arena *pool, result_list rows);
/* The distinct values of a field, separated by commas. */
const char *results_distinct(arena *pool, result_list rows, result_field field);
/* Without the skips: fastest first; then those without a time; then failures. */
result_list results_ranked(arena *pool, result_list rows);
/* Those that may be called the fastest: timed, not from git, and of a kernel that has failed none
 * of `rows` on that device. */
result_list results_contenders(arena *pool, result_list rows);
