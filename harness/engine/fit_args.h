/* Whether a stage's arguments suit a device, and the parameters of the function that was built. */
#pragma once

#include "harness/worker/protocol.h"

/* Fails with ERROR_UNSUPPORTED. */
bool fit_args_to_device(const job *j, const device_info *target, tl_error *err);
/* Fails with ERROR_BUILD, or ERROR_UNSUPPORTED for a value that is too large. Where a parameter
 * tells what the header could leave open, such as that an integer is a short, `stage` gets that. */
bool fit_args_to_function(const kernel_stage *spec, const job *j, job_stage *stage,
                          const function_info *function, tl_error *err);
