/* What a thread has fenced travels with its signal to whoever reads that. */
#pragma once

#include "backends/sim/machine/state.h"

void signal_hear(const memory_request *r, const memory_object *array, const cell *c, uint64_t lane);
void signal_send(const memory_request *r, const memory_object *array, cell *c, uint64_t lane);
