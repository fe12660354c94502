#pragma once

#include "../shared/activations.inc"

float silu_slope(float x) {
    float sigmoid = damped(1.0f, -LOG2_E * x), rest = damped(x, LOG2_E * x);
    return sigmoid * (1.0f + rest);
}

#define DIFFERENTIATE_ONE(i) \
    { \
        float one = load(gate, i), arriving = load(dy, i); \
        store(dgate, i, arriving * load(up, i) * silu_slope(one)); \
        store(dup, i, arriving * silu_of(one)); \
    }
