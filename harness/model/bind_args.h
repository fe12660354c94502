/* Evaluating a stage's arguments. */
#pragma once

#include "harness/model/job.h"

/* `j` has its buffers. Errors are those of kernel_bind. */
bool bind_args(const kernel *k, const kernel_stage *stage, const number *variables, const job *j,
               job_stage *out, tl_error *err);
