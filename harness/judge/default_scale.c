#include "harness/judge/default_scale.h"

#include <stdlib.h>
#include <string.h>

static const double SHARE_OF_TYPICAL = 0.5, LEAST_MOVEMENT = 0.01;
/* The root mean square of one relative rounding error in f64. */
static const double ONE_ROUNDING = 0.42 * 0x1p-53;
enum { LEAST_NEIGHBOURS = 32 };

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

/* The end of the row that starts at `first`, or of several short ones. */
static int64_t span_end(const tensor_shape *shape, int64_t first) {
    int64_t span = ROUND_UP(LEAST_NEIGHBOURS, MAX(shape->dims[shape->rank - 1], 1));
    return shape->count - first < 2 * span ? shape->count : first + span;
}

/* Elements that hardly follow the inputs do not count, or a mask of -1e9 would hide every error
 * beside it. */
static double typical_scale(const studied_output *o, int64_t first, int64_t end) {
    rough_mean moving = {0}, constant = {0};
    for (int64_t i = first; i < end; i++) {
        double size = fabs(o->value[i]);
        if (o->slope[i] > LEAST_MOVEMENT * size)
            mean_add(&moving, MAX(o->slope[i], size));
        else
            mean_add(&constant, size);
    }
    return moving.count > 0 ? mean_of(moving) : MIN(mean_of(constant), 1);
}

/* A few nudges can all have little effect by chance, so no scale is far under those of its row. */
static void set_scales(const studied_output *o, const tensor_shape *shape) {
    for (int64_t first = 0, end = 0; first < o->count; first = end) {
        end = span_end(shape, first);
        double least = SHARE_OF_TYPICAL * typical_scale(o, first, end);
        for (int64_t i = first; i < end; i++)
            o->scale[i] = MAX(o->scale[i], MAX(o->slope[i], least));
    }
}

static double square_if_finite(double x) {
    return x * x < INFINITY ? x * x : 0;
}

/* The case's own inputs are not among the points, for they may lie right on a jump or a corner.
 * Past that the reference is straight, so what bends it is its own rounding. `last` has two entries
 * for each element: its latest value and its latest step. */
static void add_point(const studied_output *o, int point, double *last) {
    for (int64_t i = 0; i < o->count; i++, last += 2) {
        double step = o->run[i] - last[0];
        if (point == 0)
            o->jolt[i] = fmax(o->jolt[i], fabs(o->run[i] - o->value[i]));
        else if (point == 1)
            o->slope[i] += square_if_finite(step);
        else
            o->noise[i] += square_if_finite(step - last[1]);
        last[0] = o->run[i], last[1] = step;
    }
}

bool default_scale_measure(study *s, int lines, int points, tl_error *err) {
    enum { ROUNDINGS_IN_A_BEND = 6 }; /* the variance of a - 2 b + c */
    double *last[MAX_TENSORS] = {0};
    bool ok = true;
    FOR_EACH_TENSOR (i, s->outputs)
        last[i] = op_alloc(2 * s->of[i].count);
    for (int line = 0; ok && line < lines; line++) {
        uint64_t key = study_key(s);
        for (int point = 0; ok && point < points; point++) {
            ok = study_run(s, &(nudge){.key = key, .size = (point + 1) * STUDY_STEP}, err);
            FOR_EACH_TENSOR (i, s->outputs)
                add_point(&s->of[i], point, last[i]);
        }
    }
    double bends = MAX(lines * (points - 2), 1);
    FOR_EACH_TENSOR (i, s->outputs) {
        const studied_output *o = &s->of[i];
        for (int64_t at = 0; at < o->count; at++) {
            o->slope[at] = sqrt(o->slope[at] / lines) / STUDY_STEP;
            o->noise[at] = sqrt(o->noise[at] / bends / ROUNDINGS_IN_A_BEND) / ONE_ROUNDING;
        }
        if (o->is_float && !(s->base->scaled & TENSOR_BIT(i)))
            set_scales(o, &s->c->tensors[i]);
        free(last[i]);
    }
    return ok;
}

/* Down the tail of x / (1 + exp(-x)) the reference is steep and smooth. Down that of 1 + tanh(x)
 * it moves in jerks, and then not at all. */
static bool keeps_its_digits(const studied_output *o, int64_t at) {
    enum { LEAST_STEEPNESS = 2, MOST_ROUNDINGS = 16 };
    double size = fabs(o->value[at]);
    return size > 0 && o->slope[at] > LEAST_STEEPNESS * size &&
           o->noise[at] < MOST_ROUNDINGS * o->slope[at];
}

void default_scale_raise_to_run(const studied_output *o, const tensor_shape *shape) {
    double share = dtype_is_narrow_float(o->dtype) ? SHARE_OF_TYPICAL / 8 : SHARE_OF_TYPICAL;
    for (int64_t first = 0, end = 0; o->is_float && first < o->count; first = end) {
        rough_mean mean = {0};
        end = span_end(shape, first);
        for (int64_t i = first; i < end; i++)
            mean_add(&mean, fabs(o->run[i]));
        double least = share * MIN(mean_of(mean), 1);
        for (int64_t i = first; i < end; i++)
            if (!keeps_its_digits(o, i))
                o->scale[i] = MAX(o->scale[i], least);
    }
}

void default_scale_keep_epsilons(const study *s) {
    /* Anything smaller is more likely a rounding error of f64, as the sine of pi is. */
    const double least_epsilon = 0x1p-50, most_error = 0.5;
    FOR_EACH_TENSOR (i, s->c->pattern == PATTERN_ZEROS ? s->outputs & ~s->base->scaled : 0) {
        const studied_output *o = &s->of[i];
        for (int64_t at = 0; o->is_float && o->limit > 0 && at < o->count; at++) {
            double size = fabs(o->value[at]);
            if (o->slope[at] == 0 && size >= least_epsilon &&
                o->most[at] - o->least[at] < size / 64)
                o->scale[at] = MIN(o->scale[at], most_error * size / o->limit);
        }
    }
}
