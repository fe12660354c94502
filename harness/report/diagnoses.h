/* Failures as every format tells them: one entry for each kernel, place and cause. */
#pragma once

#include "harness/report/report.h"

/* A new array. An entry has `kernel`, `builtin`, `place`, `status`, `cause`, `extent` ("12 cases,
 * only when n % 4 != 0"), `hint`, `command`, and of the case that it shows `case`, `reason`,
 * `detail` and `map`. If that case was `shrunk` to another shape, `original` has the same of the
 * case that it came from. `widest` is the case with the most detailed map, if that is another. */
json_t *failures_summarise(const json_t *rows);
/* The command that runs one result again. */
const char *failure_command(arena *pool, const json_t *row);
/* Appends the lines of an entry from its case to its detail. */
void failure_describe(const json_t *failure, text *out);
/* Appends an error map in letters, with its key; nothing if `map` is none. */
void failure_draw_map(const json_t *map, text *out);
