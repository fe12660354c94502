/* An unsigned offset that overflows stays inside its buffer. It shows in a thread that strides over
 * the buffer: one of its usual steps forwards takes it a multiple of 4 GiB too far back. */
#pragma once

#include "backends/sim/machine/addressing.h"

/* Follows the first lane of an access to a buffer. False after a fault. */
bool wraps_check(const memory_request *r, const span *s);
