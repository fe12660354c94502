/* What must be compiled for one case: macros, constants and the entry, with their cache key. */
#pragma once

#include "harness/model/job.h"

/* What all stages of a kernel share. */
bool bind_build(arena *pool, const kernel *k, dtype type, const number *variables,
                build_spec *build, tl_error *err);
/* Adds one stage's entry to that. */
bool bind_entry(arena *pool, const kernel_stage *stage, const number *variables, dtype type,
                build_spec *build, tl_error *err);
