/* From what a user calls an op to that op. */
#pragma once

#include "harness/model/op.h"

/* A built-in op's name, or a user's file. A relative path starts from `folder`. */
const op_spec *op_find_from(const char *folder, const char *name, tl_error *err);
const op_spec *op_find(const char *name, tl_error *err); /* from the current folder */
