/* What an access costs on NVIDIA's cards: sectors of global memory, and turns at the banks of
 * shared memory. */
#pragma once

#include "backends/sim/machine/state.h"

/* For a machine that has a tally. The addresses have not been checked yet. */
void tally_access(const memory_request *request);
