/* A thread's private memory, which is rows of its bank. */
#pragma once

#include "backends/sim/machine/addressing.h"
#include "backends/sim/machine/payload.h"

void private_read(const memory_request *r, const span *s, payload *out);
void private_write(const memory_request *r, const span *s, const payload *data);
