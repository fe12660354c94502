/* Evaluating tensor_map(...), and holding it to the rules of cuTensorMapEncodeTiled, whose own
 * error does not say which one is broken. */
#pragma once

#include "harness/model/job.h"

/* A broken rule is a fault of the header, unless another case could keep it: then it is
 * ERROR_UNSUPPORTED. */
bool bind_tensor_map(const kernel_arg *arg, const number *variables, const job_buffer *buffer,
                     int64_t displacement, tensor_map *out, tl_error *err);
