#include "harness/cases/nudge.h"

#include "harness/cases/tie_values.h"

#include <string.h>

static uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

static bool is_in_range(const nudge *n, double value) {
    return value >= n->low && value <= n->high;
}

static double move(const nudge *n, double value, double share) {
    double step = value * share;
    bool leaves = n->low < n->high && is_in_range(n, value) && !is_in_range(n, value + step);
    return leaves ? value - step : value + step;
}

void nudge_apply(const nudge *n, int64_t first, int64_t count, double *values) {
    const double reach = n->size * sqrt(3);
    for (int64_t i = 0; i < count; i++) {
        uint64_t random =
            op_mix(n->key, n->by_size ? bits_of(fabs(values[i])) : (uint64_t)(first + i));
        if (n->bounds_infinities && isinf(values[i]))
            values[i] =
                copysign((first + i) % 2 + 1 == n->deep_half ? 0x1p120 : 0x1p100, values[i]);
        if (n->replaces && !isfinite(values[i]))
            values[i] = n->stand_in * (1 + op_uniform(random));
        if (!isfinite(values[i]) || (n->one_in && random % n->one_in) ||
            (n->spares_neighbours && tie_value_is_neighbour(values[i])))
            continue;
        if (n->tames)
            values[i] = fmax(-1, fmin(values[i], 1));
        else
            values[i] = move(n, values[i], n->common + reach * (2 * op_uniform(random) - 1));
    }
}
