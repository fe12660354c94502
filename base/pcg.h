/* PCG64 (XSL RR 128/64). Given the same state and increment it yields NumPy's PCG64 stream. */
#pragma once

#include <stdint.h>

typedef __uint128_t pcg_word;

typedef struct {
    pcg_word state, increment;
} pcg;

#define PCG_MULTIPLIER (((pcg_word)0x2360ED051FC65DA4ULL << 64) | 0x4385DF649FCCF645ULL)

/* The seeding procedure of PCG's definition. Different streams are independent. */
pcg pcg_seed(pcg_word seed, pcg_word stream);
/* Skips `steps` outputs in logarithmic time. */
void pcg_advance(pcg *generator, uint64_t steps);

static inline uint64_t pcg_next(pcg *generator) {
    generator->state = generator->state * PCG_MULTIPLIER + generator->increment;
    uint64_t folded = (uint64_t)(generator->state >> 64) ^ (uint64_t)generator->state;
    unsigned turn = (unsigned)(generator->state >> 122);
    return (folded >> turn) | (folded << (-turn & 63));
}

/* An integer in [0, bound). */
static inline uint64_t pcg_below(pcg *generator, uint64_t bound) {
    return (uint64_t)(((pcg_word)pcg_next(generator) * bound) >> 64);
}
