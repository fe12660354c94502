/* The values of an access on their way between registers and memory. */
#pragma once

#include "backends/sim/machine/state.h"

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

static inline size_t words_in(uint32_t bytes) {
    return CEIL_DIV(bytes, 4);
}

static inline uint32_t mask_of_bytes(uint32_t bytes) {
    return bytes >= 4 ? UINT32_MAX : (1U << 8 * bytes) - 1;
}

static inline uint64_t actor_of(const memory_request *r, uint64_t lane) {
    return r->actor == EACH_LANE ? lane : (uint64_t)r->actor;
}
