#include "harness/cases/nudge.h"

#include "harness/cases/tie_values.h"

#include <string.h>

static uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

void nudge_apply(const nudge *n, int64_t first, int64_t count, double *values) {
    const double reach = n->size * sqrt(3);
    for (int64_t i = 0; i < count; i++) {
        uint64_t random =
            op_mix(n->key, n->by_size ? bits_of(fabs(values[i])) : (uint64_t)(first + i));
        if (n->bounds_infinities && isinf(values[i]))
            values[i] = copysign(0x1p100, values[i]);
        if (!isfinite(values[i]) || (n->one_in && random % n->one_in) ||
            (n->spares_neighbours && tie_value_is_neighbour(values[i])))
            continue;
        if (n->tames)
            values[i] = fmax(-1, fmin(values[i], 1));
        else
            values[i] += values[i] * (n->common + reach * (2 * op_uniform(random) - 1));
    }
}
