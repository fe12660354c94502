#include "base/pcg.h"

pcg pcg_seed(pcg_word seed, pcg_word stream) {
    pcg generator = {.state = 0, .increment = (stream << 1) | 1};
    pcg_next(&generator);
    generator.state += seed;
    pcg_next(&generator);
    return generator;
}

void pcg_advance(pcg *generator, uint64_t steps) {
    pcg_word multiplier = PCG_MULTIPLIER, increment = generator->increment;
    for (; steps; steps >>= 1) {
        if (steps & 1)
            generator->state = generator->state * multiplier + increment;
        increment *= multiplier + 1;
        multiplier *= multiplier;
    }
}
