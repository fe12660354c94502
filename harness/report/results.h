/* Looking at lists of results in their JSON form. */
#pragma once

#include "harness/report/report.h"

bool result_passed(const json_t *row);
bool result_failed(const json_t *row);
bool result_skipped(const json_t *row);
size_t results_count(const json_t *rows, bool (*test)(const json_t *row));
/* A new array of those that meet `test`. */
json_t *results_where(const json_t *rows, bool (*test)(const json_t *row));
/* A new array of arrays: the rows that agree on all `keys` (ended by NULL), in order of first
 * appearance. */
json_t *results_group(const json_t *rows, const char *const *keys);

/* "opencl:0", or "opencl:0 under oclgrind". Takes a result or a device. */
const char *result_place(arena *pool, const json_t *row);
/* "softmax f32 rows=7,cols=769", with its pattern, name and overrides where they say something. */
const char *result_case(arena *pool, const json_t *row);
