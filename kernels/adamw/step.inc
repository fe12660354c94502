/* The kernel's scalars hold the bias corrections: `rate` is lr over the first, and `v_factor` is 1
 * over the second. `kept` is what the decay leaves of a parameter. */
#pragma once

#define UPDATE_ONE(i) \
    { \
        float g = load(grad, i) * grad_scale; \
        float mean = beta1 * load(m, i) + (1.0f - beta1) * g; \
        float square = beta2 * load(v, i) + (1.0f - beta2) * g * g; \
        store(param, i, kept * load(param, i) - rate * mean / (sqrt(square * v_factor) + eps)); \
        store(m, i, mean); \
        store(v, i, square); \
    }
