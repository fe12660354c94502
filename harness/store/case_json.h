/* A case as the fields of a stored result, and back. */
#pragma once

#include "base/json.h"
#include "harness/model/case.h"

json_t *case_params_json(const test_case *c);
json_t *case_options_json(const test_case *c);
/* Reads op, params, dtype, pattern, seed and case_options. `out` points into `stored`. A
 * user's op must be loaded already, as its kernel's header does. `folder` is where the run started.
 */
bool case_from_json(const json_t *stored, const char *folder, test_case *out, tl_error *err);
/* Adds to the list, once each, the op's and the tensors' files that no longer have their stored
 * hashes. */
void case_find_changes(const json_t *stored, const test_case *c, string_list *sources);
