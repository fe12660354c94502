#pragma once

#include "backends/sim/machine/state.h"

/* A copy that a lane started has brought so many bytes to the barrier at this shared address. */
bool memory_barrier_receive(bank *b, const instruction *in, uint64_t lane, uint32_t address,
                            uint32_t bytes, order_token token);
