/* Loading the kernel that a stored result names. Anyone may have written that result, so it can
 * choose only among the user's own files, and can put no code into them. */
#pragma once

#include "harness/model/run.h"

kernel *stored_kernel_load(arena *pool, const char *database, const stored_result *row,
                           tl_error *err);
