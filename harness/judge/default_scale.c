#include "harness/judge/default_scale.h"

#include <string.h>

/* The root mean square of a relative nudge. Where the reference jumps or rounds, the scale grows by
 * the jump over this. So it is large: bf16's roundoff. */
static const double NUDGE = 0x1p-8;
static const double SHARE_OF_TYPICAL = 0.5, LEAST_MOVEMENT = 0.01;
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

/* Within 6% of a geometric mean: a double's upper bits rise with its logarithm. Unlike a root mean
 * square, it pays an outlier little heed. */
typedef struct {
    double total, count;
} rough_mean;

static void mean_add(rough_mean *mean, double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof(bits));
    if (value > 0 && value < INFINITY)
        mean->total += (double)(bits >> 32), mean->count++;
}

static double mean_of(rough_mean mean) {
    uint64_t bits = mean.count > 0 ? (uint64_t)(mean.total / mean.count) << 32 : 0;
    double value = 0;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

/* Sets the scales of [first, end) and returns a typical one. Elements that hardly follow the inputs
 * do not count, or a mask of -1e9 would hide every error beside it. */
static double scale_span(const op_output *plain, int64_t first, int64_t end) {
    rough_mean moving = {0}, constant = {0};
    for (int64_t i = first; i < end; i++) {
        double moved = sqrt(plain->scale[i] / SCALE_PROBES) / NUDGE, size = fabs(plain->value[i]);
        plain->scale[i] = MAX(moved, size);
        if (moved > LEAST_MOVEMENT * size)
            mean_add(&moving, plain->scale[i]);
        else
            mean_add(&constant, size);
    }
    return moving.count > 0 ? mean_of(moving) : MIN(mean_of(constant), 1);
}

/* A few probes can all be near 0 by chance, and an honest 1 + tanh(x) cancels where no nudge shows
 * it. So no scale is far under those of its row, or of several short rows. */
void default_scale_finish(const op_output *plain, const tensor_shape *shape) {
    int64_t span = ROUND_UP(LEAST_NEIGHBOURS, MAX(shape->dims[shape->rank - 1], 1));
    for (int64_t first = 0, end = 0; first < shape->count; first = end) {
        end = shape->count - first < 2 * span ? shape->count : first + span;
        double least = SHARE_OF_TYPICAL * scale_span(plain, first, end);
        for (int64_t i = first; i < end; i++)
            plain->scale[i] = MAX(plain->scale[i], least);
    }
}
