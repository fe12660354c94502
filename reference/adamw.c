#include "reference/rounding.h"

#include <stdlib.h>

enum { N, LR, BETA1, BETA2, EPS, WEIGHT_DECAY, STEP, BIAS_CORRECTION, GRAD_SCALE };
enum { PARAM, GRAD, M, V };
enum { NEW_PARAM, NEW_M, NEW_V };

/* Inputs */

/* The size that an element's gradient and moments have in common. In `tiny` it comes down to eps,
 * as far as the types hold its square. */
static double size_at(const op_case *c, int64_t index) {
    uint64_t octaves = c->pattern == PATTERN_TINY && !has_narrow_range(c) ? 32 : 6;
    return 1 / (double)(1ULL << op_mix(c->seed, (uint64_t)index) % octaves);
}

/* Parameters range from 1 down to less than a step. A decay shows in the large ones, and in half
 * types a step shows only in the small ones. In `zeros`, half of the moments are 0, as at first. */
static double adjusted(const op_case *c, int tensor, int64_t index, double drawn, uint64_t random) {
    if (tensor == PARAM)
        return drawn / (double)(1 << (index + 12) % 13);
    double size = size_at(c, index);
    if (tensor == GRAD)
        return size * (c->pattern == PATTERN_TINY ? op_normal(random) : drawn);
    if (c->pattern == PATTERN_ZEROS && index % 2)
        return 0;
    return tensor == M ? size * drawn : size * size * (0.25 + drawn * drawn);
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    for (int64_t i = 0; i < stretch->count; i++)
        stretch->values[i] = adjusted(c, stretch->tensor, stretch->first + i, stretch->values[i],
                                      stretch->random[i]);
}

/* The reference */

typedef struct {
    double beta, correction;
    /* Relative errors in f32 of 1 - beta, and of the correction, which both cancel. */
    double share_error, correction_error;
} average;

static average average_of(const op_case *c, double beta) {
    double power = op_int(c, BIAS_CORRECTION) ? pow(beta, op_real(c, STEP)) : 0;
    return (average){beta, 1 - power, 3 * F32_ROUNDOFF / (1 - beta),
                     F32_ROUNDOFF * (op_real(c, STEP) + 8) * power / (1 - power)};
}

/* Moves element i towards `sample`. A kernel may take the difference of the two first. */
static void update_average(const average *a, double sample, const op_output *out, int64_t i) {
    double old = out->value[i], added = (1 - a->beta) * sample;
    out->value[i] = a->beta * old + added;
    out->scale[i] = fabs(old) + fabs(added);
    out->noise[i] = out->scale[i] > 0 ? a->share_error * fabs(added) / out->scale[i] : 0;
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    const op_output *param = &out[NEW_PARAM], *m = &out[NEW_M], *v = &out[NEW_V];
    average of_m = average_of(c, op_real(c, BETA1)), of_v = average_of(c, op_real(c, BETA2));
    double *grad = op_alloc(end - first), lr = op_real(c, LR);
    op_read(c, PARAM, first, end - first, param->value);
    op_read(c, GRAD, first, end - first, grad);
    op_read(c, M, first, end - first, m->value);
    op_read(c, V, first, end - first, v->value);
    for (int64_t i = 0; i < end - first; i++) {
        double g = grad[i] * op_real(c, GRAD_SCALE), old = param->value[i];
        update_average(&of_m, g, m, i);
        update_average(&of_v, g * g, v, i);
        double rate =
            lr / of_m.correction / (sqrt(v->value[i] / of_v.correction) + op_real(c, EPS));
        double step_error = 8 * F32_ROUNDOFF + m->noise[i] + of_m.correction_error +
                            (v->noise[i] + of_v.correction_error) / 2;
        double step_size = fabs(rate) * m->scale[i];
        param->value[i] = old * (1 - lr * op_real(c, WEIGHT_DECAY)) - rate * m->value[i];
        param->scale[i] = fabs(old) + step_size;
        param->noise[i] = step_size > 0 ? step_error * step_size / param->scale[i] : 0;
    }
    free(grad);
}

static const char ADAMW_STARTER[] =
    "int i = global_id(0);\n"
    "if (i >= n)\n"
    "    return;\n"
    "float g = grad[i], old = param[i];\n"
    "float mean = beta1 * m[i] + (1.0f - beta1) * g;\n"
    "float square = beta2 * v[i] + (1.0f - beta2) * g * g;\n"
    "m[i] = mean;\n"
    "v[i] = square;\n"
    "mean /= 1.0f - pow(beta1, float(step));\n"
    "square /= 1.0f - pow(beta2, float(step));\n"
    "param[i] = old - lr * (mean / (sqrt(square) + eps) + weight_decay * old);\n";

OP_DEFINE(adamw) = {
    .name = "adamw",
    .summary = "one step of Adam with decoupled weight decay, on param, m and v in place",
    .dtypes = FLOAT_DTYPES,
    .params =
        {
            {"n", OP_SIZE, .model_sizes = "768, 4096, 14336, 589824"},
            {"lr", OP_REAL_OPTION, "1e-3", .trials = "lr = 0.1"},
            {"beta1", OP_REAL_OPTION, "0.9", .trials = "beta1 = 0.8"},
            {"beta2", OP_REAL_OPTION, "0.999", .trials = "beta2 = 0.95"},
            {"eps", OP_REAL_OPTION, "1e-8", .trials = "eps = 1e-6; eps = 0.01"},
            {"weight_decay", OP_REAL_OPTION, "0.01",
             .trials = "weight_decay = 0.0; weight_decay = 0.5"},
            {"step", OP_OPTION, "1", .trials = "step = 2; step = 700; step = 100000"},
            {"bias_correction", OP_OPTION, "1", .trials = "bias_correction = 0", .extra = true},
            {"grad_scale", OP_REAL_OPTION, "1.0", .trials = "grad_scale = 0.3"},
        },
    .require = "beta1 >= 0 && beta1 < 1 && beta2 >= 0 && beta2 < 1 && eps >= 0 && step >= 1 && "
               "bias_correction <= 1",
    .inputs = {{"param", "n", .role = OP_WEIGHT},
               {"grad", "n", .role = OP_DATA},
               {"m", "n", .role = OP_WEIGHT},
               {"v", "n", .role = OP_WEIGHT}},
    .outputs = {{.name = "param"}, {.name = "m"}, {.name = "v"}},
    .flops = "14 * n",
    .tolerance = {0.9999, 1e-6}, /* the default decay is 1e-5 of a parameter */
    .roundoffs = 3,              /* a step may be formed from the moments as they are stored */
    .has_noise = true,
    .inexact = true,
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(OUTLIERS) | OP_PATTERN(TINY) | OP_PATTERN(ZEROS),
    .advisory_patterns = OP_PATTERN(NAN),
    .edge_cases = "n = 4096, pattern = tiny; n = 1027, pattern = tiny, step = 2;"
                  "n = 1024, pattern = zeros; n = 1024, pattern = outliers;"
                  "n = 1024, lr = 0.1, weight_decay = 0.5, step = 700;"
                  "n = 1048583, pattern = signed",
    .example = "n = 65536",
    .adjust_input = adjust_input,
    .rows = "n",
    .compute = compute,
    .starter = {"global: n", "n < 2e9", ADAMW_STARTER},
    .synonyms = {{"adamw", "adam"},
                 {"param", "p params paramsmemory weight weights"},
                 {"grad", "g grads gradsmemory"},
                 {"m", "mmemory expavg"},
                 {"v", "vmemory expavgsq"},
                 {"n", "numparameters numel"},
                 {"lr", "learningrate"},
                 {"step", "t"}},
    .usual_args = {{"beta1correction biascorrection1", .value = "1.0 - pow(beta1, step)"},
                   {"beta2correction biascorrection2", .value = "1.0 - pow(beta2, step)"}},
};
