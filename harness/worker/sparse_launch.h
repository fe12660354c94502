/* A launch on a simulated device of which only some groups run, in buffers that may be far larger
 * than the memory. Only the listed pages are filled and read back; the others hold zeros. */
#pragma once

#include "harness/worker/loaded_job.h"

/* Appends the pages that the launch has touched to `touched`, as job_pages. */
bool sparse_launch(loaded_job *s, const launch_request *request, const job_page *pages,
                   size_t count, launch_report *report, text *touched, tl_error *err);
