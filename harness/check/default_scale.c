#include "harness/check/default_scale.h"

#include <string.h>

/* The root mean square of a relative nudge. Where the reference jumps or rounds, the scale grows by
 * the jump over this. So it is large: bf16's roundoff. */
static const double NUDGE = 0x1p-8;
static const double SHARE_OF_TYPICAL = 0.5;
enum { LEAST_NEIGHBOURS = 32 };

void default_scale_nudge(uint64_t key, int64_t first, int64_t count, double *values) {
    const double reach = NUDGE * sqrt(3);
    for (int64_t i = 0; i < count; i++)
        values[i] *= 1 + reach * (2 * op_uniform(op_mix(key, (uint64_t)(first + i))) - 1);
}

void default_scale_add(const op_output *plain, const double *nudged, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        double moved = nudged[i] - plain->value[i], square = moved * moved;
        plain->scale[i] += square < INFINITY ? square : 0;
    }
}

/* Within 6% of the geometric mean of the finite scales above 0: a double's upper bits rise with its
 * logarithm. Unlike a root mean square, it pays an outlier little heed. */
static double typical_scale(const double *scales, int64_t count) {
    double total = 0, used = 0, typical = 0;
    uint64_t bits = 0;
    for (int64_t i = 0; i < count; i++) {
        memcpy(&bits, &scales[i], sizeof(bits));
        if (scales[i] > 0 && scales[i] < INFINITY)
            total += (double)(bits >> 32), used++;
    }
    bits = used > 0 ? (uint64_t)(total / used) << 32 : 0;
    memcpy(&typical, &bits, sizeof(typical));
    return typical;
}

/* A few probes can all be near 0 by chance, and an honest 1 + tanh(x) cancels where no nudge shows
 * it. So no scale is far under those of its row, or of several short rows. */
void default_scale_finish(const op_output *plain, const tensor_shape *shape) {
    double *scale = plain->scale;
    for (int64_t i = 0; i < shape->count; i++) {
        double moved = sqrt(scale[i] / SCALE_PROBES) / NUDGE, size = fabs(plain->value[i]);
        scale[i] = MAX(moved, size);
    }
    int64_t span = ROUND_UP(LEAST_NEIGHBOURS, shape->dims[shape->rank - 1]);
    for (int64_t first = 0, end = 0; first < shape->count; first = end) {
        end = shape->count - first < 2 * span ? shape->count : first + span;
        double least = SHARE_OF_TYPICAL * typical_scale(scale + first, end - first);
        for (int64_t i = first; i < end; i++)
            scale[i] = MAX(scale[i], least);
    }
}
