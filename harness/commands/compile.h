/* check --compile-only: compiles what `check` would, for targets that need not be present. */
#pragma once

#include "harness/commands/check.h"

typedef struct {
    common_request common;
    kernel_request kernels;
    case_request cases;
    check_depth depth;
    bool dry_run;        /* where nothing is broken, show the launches in place of the builds */
    string_list targets; /* such as sm_90a and gfx90a */
} compile_request;

/* Gives builds, or a preview. */
command_outcome command_compile(const compile_request *request);
