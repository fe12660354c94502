/* Reading and writing any memory, with all checks. Each returns false if the machine stops. */
#pragma once

#include "backends/sim/machine/addressing.h"
#include "backends/sim/machine/payload.h"

bool memory_read(const memory_request *request, payload *out);
bool memory_write(const memory_request *request, const payload *data);

/* Changes one lane's bytes in place. Gives the origin of an undefined operand, or 0. */
typedef origin memory_change(const memory_request *request, uint64_t lane, unsigned char *bytes,
                             const void *context);
/* Atomically, lane after lane. `old` gets what each found. Unless the change `replaces` the value,
 * one that is undefined stays so. */
bool memory_update(const memory_request *request, memory_change *change, const void *context,
                   bool replaces, payload *old);
/* An ACCESS_COPY or ACCESS_ASYNC_READ has been waited for. */
bool memory_complete(const memory_request *request);

void memory_object_free(memory_object *array);
