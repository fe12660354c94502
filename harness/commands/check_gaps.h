#pragma once

#include "harness/commands/check.h"
#include "harness/commands/execution.h"

/* Notes what the check leaves uncovered for a kernel on a device. */
void check_note_gaps(execution *e, const check_request *request, const kernel *k, const runner *on);
