/* What a dry run says of each argument. */
#pragma once

#include "harness/model/job.h"

/* Appends a line for the argument at `index`, and one for each member of a struct. */
void report_arg(const kernel_stage *spec, const job *j, const job_stage *stage, size_t index,
                text *out);
