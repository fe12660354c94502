/* tune --defines: the stored winners for some kernels. */
#pragma once

#include "harness/commands/outcome.h"

typedef struct {
    common_request common;
    selection_request what; /* where it gives no shape, any will do */
    device_request where;
} winners_request;

/* Gives winners. */
command_outcome command_winners(const winners_request *request);
