/* The named parts of tensor_map(x, box=[64, 128], swizzle=128). */
#pragma once

#include "harness/load/header_names.h"

/* Reads `parts`, all but the first, into the `map` and `type` of `arg`. */
bool header_read_tensor_map(header_scope *scope, const string_list *parts, kernel_arg *arg,
                            tl_error *err);
