/* A case as the fields of a stored result, and back. */
#pragma once

#include "base/json.h"
#include "harness/spec/case.h"

json_t *case_params_json(const test_case *c);
json_t *case_options_json(const test_case *c);
/* Reads op, params, dtype, pattern, seed and case_options. `out` points into `stored`. */
bool case_from_json(const json_t *stored, test_case *out, tl_error *err);
