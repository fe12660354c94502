/* `run --against`: each kernel beside its version at a git revision. */
#pragma once

#include "harness/commands/execution.h"
#include "harness/commands/run.h"
#include "harness/load/earlier.h"

/* Starts as {0}, and stays so without --against. */
typedef struct {
    earlier_versions versions;
    double threshold;
    bool allow_missing; /* what cannot be compared may pass */
} revision_gate;

/* Puts the earlier version of each named kernel behind its successor in `kernels`. An
 * error is bad usage. */
bool against_prepare(execution *e, const run_request *request, kernel_list *kernels,
                     revision_gate *out, tl_error *err);
/* Times the pairs in further rounds until each is decided, and notes the verdicts. */
void against_decide(const revision_gate *gate, session *s);
