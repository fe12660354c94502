/* What a launch of only some groups must tell of its use of the buffers. */
#pragma once

#include "backends/sim/machine/addressing.h"

/* Notes the pages of a span in a buffer, and whether it signals. False if they are too many. */
bool pages_note(const memory_request *request, const span *s);
