/* A worker's lack of memory. Drivers and compilers crash or fail in many ways when an allocation is
 * refused, and none of them is the kernel's fault. */
#pragma once

#include "base/error.h"

/* The exit code of a worker that has run out of memory. Programs seldom end with it otherwise. */
enum { WORKER_OUT_OF_MEMORY = 112 };

/* From now on, the process ends with that code if it crashes after a ulimit has refused it memory.
 * It also offers itself to the system's out-of-memory killer, so that the harness lives to report.
 */
void shortage_watch(void);
/* Makes an error ERROR_NO_MEMORY if it follows such a refusal. */
void shortage_excuse(tl_error *err);
