/* check: kernels over generated shapes and input patterns. See docs/checking.md. */
#pragma once

#include "harness/cases/shapes.h"
#include "harness/commands/outcome.h"
#include "harness/engine/settings.h"

typedef enum { DEPTH_NORMAL, DEPTH_QUICK, DEPTH_THOROUGH } check_depth;

typedef struct {
    common_request common;
    kernel_request kernels;
    case_request cases; /* a pattern that is asked for gates */
    execution_request how;
    check_depth depth;
    double duration_s; /* then draw random cases until this long has passed */
    const char *arch;  /* simulate Triton as it compiles for this card, and run nowhere else */
    bool unaligned, sanitize, dry_run;
} check_request;

/* Gives a run, or for a dry run a preview. */
command_outcome command_check(const check_request *request);

/* For other commands. */

/* A default check of a loaded kernel in one dtype on one device and the simulator, up to its first
 * failure. It takes its database, seed and limits from `like`; that database may be open. */
command_outcome check_variant(const run_settings *like, const kernel *k, dtype type,
                              const char *device_id);
check_effort check_depth_effort(check_depth depth);
