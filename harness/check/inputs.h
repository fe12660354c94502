/* A case's inputs: the same bits on any machine and at any thread count. */
#pragma once

#include "harness/spec/job.h"

/* Writes c->input_bytes bytes, laid out as the case's tensors say. Only files and a user's op can
 * fail; for such an op, `memory` must be a shared mapping. */
bool inputs_generate(const test_case *c, const input_pins *pins, void *memory, tl_error *err);
digest inputs_digest(const test_case *c, const void *memory);
/* The case as its op's functions see it. `memory` holds the inputs, or is NULL. */
op_case inputs_view(const test_case *c, const void *memory);
/* A digest of many bytes, made on all cores. */
digest tensor_digest(const void *bytes, size_t length);
