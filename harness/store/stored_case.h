/* A case as the fields of a stored result, and back. */
#pragma once

#include "harness/model/run.h"

/* Sets op, params, shape, dtype, pattern, seed, case_options, flops and bytes. */
void stored_case_set(arena *pool, const test_case *c, stored_result *row);
/* `out` points into `row`. A user's op must be loaded already, as its kernel's header does.
 * `folder` is where the run started. */
bool stored_case_load(const stored_result *row, const char *folder, test_case *out, tl_error *err);
/* Adds to the list, once each, the op's and the tensors' files that no longer have their stored
 * hashes. */
void stored_case_find_changes(const stored_result *row, const test_case *c, string_list *sources);
