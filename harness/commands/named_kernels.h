#pragma once

#include "harness/commands/destinations.h"
#include "harness/commands/request.h"

/* Appends the kernels that a request names, and checks the destinations against their files. An
 * override that none of them takes is an error. Any error is bad usage. */
bool named_kernels_load(arena *pool, const kernel_request *wanted, const destinations *places,
                        kernel_list *out, tl_error *err);
