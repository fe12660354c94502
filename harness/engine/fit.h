/* Whether a job fits a device and the functions that were built for it. */
#pragma once

#include "harness/worker/protocol.h"

/* Before compiling: memory and the header's own sizes. Fails with ERROR_UNSUPPORTED. */
bool fit_device(const job *j, const device_info *target, tl_error *err);
/* After compiling: checks the arguments against the signature (ERROR_BUILD), settles the group
 * size, turns `global` into groups, and checks the limits (ERROR_UNSUPPORTED). */
bool fit_function(const kernel *k, job *j, size_t stage, const function_info *function,
                  const device_info *target, tl_error *err);
/* The device memory that a job's buffers take. */
size_t job_bytes(const job *j);
