/* What every format says of a failure. */
#pragma once

#include "harness/analysis/failures.h"

/* "12 cases, only when n % 4 != 0" */
const char *failure_extent(arena *pool, const failure_group *failure);
/* "fail: my.cu on cuda:0, 12 cases" */
const char *failure_title(arena *pool, const failure_group *failure);
/* The command that runs the case that is shown again. */
const char *failure_command(arena *pool, const failure_group *failure);
/* The same for one result. */
const char *result_command(arena *pool, const stored_result *row);
/* "smallest: add f32 n=1"; "" where the case had no part in it. */
const char *failure_case_line(arena *pool, const failure_group *failure);
/* Whether the case that is shown has another shape than the one that it was shrunk from. */
bool failure_changed_shape(const failure_group *failure);
/* Appends the lines from its case to its detail. */
void failure_describe(const failure_group *failure, text *out);
/* Appends an error map in letters, with its key; nothing if there is none. */
void failure_draw_map(const stored_map *map, text *out);
