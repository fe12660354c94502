/* A user's op: a C file like those of reference/, or a Python file. See docs/own-ops.md. */
#pragma once

#include "harness/model/op.h"

/* The hard patterns that take a float input to the limits of its range. */
#define RANGE_PATTERNS (OP_PATTERN(ZEROS) | OP_PATTERN(TINY) | OP_PATTERN(SATURATED))

/* `name` is FILE, or FILE#OP where a C file has several, or FILE.py#backward. A file is loaded
 * once, whatever path leads to it. A compiler's messages and Python's traceback go to standard
 * error. For the main thread. */
const op_spec *own_op_load(const char *folder, const char *name, tl_error *err);
/* The op that a problem stands for: see problem.h. `workloads` may be NULL. */
const op_spec *own_op_load_problem(const char *path, const char *workloads, tl_error *err);
/* By the op's own name. */
const op_spec *own_op_find_loaded(const char *name, tl_error *err);
