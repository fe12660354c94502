/* Reading and writing any memory, with all checks. Each returns false if the machine stops. */
#pragma once

#include "backends/sim/machine/addressing.h"

enum { MOST_WORDS = 8 };

/* What each lane reads or writes. `taints` count only in the lanes of `tainted`. */
typedef struct {
    row words[MOST_WORDS];
    uint32_t tainted;
    taint taints[MOST_WORDS][ROW_LANES];
} payload;

static inline taint payload_taint(const payload *data, size_t word, uint64_t lane) {
    return data->tainted >> lane & 1 ? data->taints[word][lane] : (taint){0};
}

void payload_set_taint(payload *data, size_t word, uint64_t lane, taint value);
/* From operands that fill whole rows but for the last, and back. */
void payload_take(payload *data, const bank *b, const instruction *in, const operand *sources,
                  size_t count, uint32_t lanes);
void payload_give(const payload *data, bank *b, const operand *results, size_t count,
                  uint32_t lanes);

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
