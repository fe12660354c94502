/* What a launch of only some groups must tell of its use of the buffers. */
#pragma once

#include "backends/sim/machine/addressing.h"

/* Notes the pages of a span in a buffer, and whether it signals. False if they are too many,
 * or after a fault. */
bool pages_note(const memory_request *request, const span *s);

/* Whether the access is only checked, as `only_addresses` asks. */
static inline bool pages_are_spared(const memory_request *r, const span *s) {
    enum { LARGE_BYTES = 64 << 20 };
    return r->on->of->machine->terms.only_addresses && s->object &&
           s->object->facts.bytes > LARGE_BYTES &&
           (r->kind == ACCESS_READ || r->kind == ACCESS_WRITE);
}
