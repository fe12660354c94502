/* The races of accesses that last until they are waited for. */
#pragma once

#include "backends/sim/machine/addressing.h"

/* An asynchronous copy has been waited for: by its own thread, or with `time` through a barrier. */
void races_land_copy(const memory_request *request, const span *s);
/* An asynchronous read has been waited for. False if its bytes were written meanwhile. */
bool races_end_read(const memory_request *request, const span *s);
/* The copy engine and the matrix units see plain writes only after a fence. False if it lacks. */
bool races_check_proxy(const memory_request *request, const span *s);
