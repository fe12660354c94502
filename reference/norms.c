#include "reference/rounding.h"

#include <stdlib.h>

enum { ROWS, COLS, EPS, WEIGHT_OFFSET };
enum { X, W, BIAS, RESIDUAL = BIAS };

#define NORM_ERROR 1e-4

static double mean_square_about(const double *x, int64_t cols, double centre) {
    double total = 0;
    for (int64_t i = 0; i < cols; i++)
        total += (x[i] - centre) * (x[i] - centre);
    return total / (double)cols;
}

/* The share of a sum of squares that a serial f32 sum may lose beside outliers. */
static double lost_share(const op_case *c, const double *x, double centre, double mean_square) {
    if (c->pattern != PATTERN_OUTLIERS || mean_square == 0)
        return 0;
    double total = mean_square * op_real(c, COLS), lost = 0;
    for (int64_t i = 0; i < op_int(c, COLS); i++)
        lost += absorbed((x[i] - centre) * (x[i] - centre), total);
    return lost / total;
}

static double *read_vector(const op_case *c, int input) {
    double *values = op_alloc(op_int(c, COLS));
    op_read(c, input, 0, op_int(c, COLS), values);
    return values;
}

/* `out->value` holds the rows' inputs. */
static void divide_by_rms(const op_case *c, int64_t rows, double weight_offset,
                          const op_output *out) {
    int64_t cols = op_int(c, COLS);
    double *w = read_vector(c, W);
    for (int64_t i = 0; weight_offset != 0 && i < cols; i++)
        w[i] += weight_offset;
    for (int64_t at = 0; at < rows * cols; at += cols) {
        double *x = out->value + at;
        double mean_square = mean_square_about(x, cols, 0);
        double rms = sqrt(mean_square + op_real(c, EPS));
        double noise = lost_share(c, x, 0, mean_square) / 2;
        for (int64_t i = 0; i < cols; i++) {
            double normalised = x[i] / rms;
            x[i] = x[i] * w[i] / rms;
            /* An offset may be multiplied out, and then cancels against a weight. */
            out->scale[at + i] = larger(underflow_scale(c, w[i]), fabs(normalised * weight_offset));
            out->noise[at + i] = noise;
        }
    }
    free(w);
}

static void compute_rmsnorm(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t cols = op_int(c, COLS);
    op_read(c, X, first * cols, (end - first) * cols, out->value);
    divide_by_rms(c, end - first, 0, out);
}

static void compute_add_rmsnorm(const op_case *c, int64_t first, int64_t end,
                                const op_output *out) {
    int64_t cols = op_int(c, COLS), count = (end - first) * cols;
    double *y = out[0].value, *total = out[1].value;
    op_read(c, X, first * cols, count, y);
    op_read(c, RESIDUAL, first * cols, count, total);
    for (int64_t i = 0; i < count; i++)
        y[i] = total[i] += y[i];
    divide_by_rms(c, end - first, op_real(c, WEIGHT_OFFSET), out);
}

/* `out.value` holds the row's inputs. */
static void normalise_row(const op_case *c, const double *w, const double *bias, op_output out) {
    int64_t cols = op_int(c, COLS);
    double *x = out.value, mean = 0;
    for (int64_t i = 0; i < cols; i++)
        mean += x[i];
    mean /= (double)cols;
    double variance = mean_square_about(x, cols, mean);
    double deviation = sqrt(variance + op_real(c, EPS));

    /* The mean's rounding moves every output by the same multiple of w, however near to the mean
     * its input is. `reach` is the scale at which the limit covers that. */
    double sum_error = F32_ROUNDOFF * (1 + 2 * sqrt((double)cols));
    double reach = sum_error * sqrt(variance + mean * mean) / deviation /
                   larger(NORM_ERROR, 2 * c->output_roundoff);
    /* mean(x^2) - mean(x)^2 cancels. That is allowed for, but in the pattern that looks for it. */
    double cancelled = c->pattern == PATTERN_SHIFTED ? 0 : mean * mean / (deviation * deviation);
    double noise = 2 * sum_error * cancelled + lost_share(c, x, mean, variance) / 2;

    for (int64_t i = 0; i < cols; i++) {
        double term = (x[i] - mean) / deviation * w[i];
        x[i] = term + bias[i];
        out.scale[i] = fabs(term) + fabs(bias[i]) + reach * fabs(w[i]);
        out.noise[i] = isfinite(noise) ? noise : 0;
    }
}

static void compute_layernorm(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t cols = op_int(c, COLS);
    double *w = read_vector(c, W), *bias = read_vector(c, BIAS);
    op_read(c, X, first * cols, (end - first) * cols, out->value);
    for (int64_t at = 0; at < (end - first) * cols; at += cols)
        normalise_row(c, w, bias,
                      (op_output){out->value + at, out->scale + at, out->noise + at, NULL});
    free(w);
    free(bias);
}

/* Moves rows so far from 0 that a one-pass variance loses its digits; in bf16, only as far as
 * leaves a row some spread. */
static void shift_rows(const op_case *c, const op_stretch *stretch) {
    double shift = c->roundoff >= BF16_ROUNDOFF ? 50 : 1000;
    for (int64_t i = 0; i < stretch->count; i++) {
        bool down = op_mix(c->seed, (uint64_t)((stretch->first + i) / op_int(c, COLS))) & 1;
        stretch->values[i] = op_normal(stretch->random[i]) + (down ? -shift : shift);
    }
}

/* Gives a row both signs, so that the other patterns do not do the same by chance. */
static void spread_rows(const op_case *c, const op_stretch *stretch) {
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t col = (stretch->first + i) % op_int(c, COLS);
        if (col < 2)
            stretch->values[i] = col ? -fabs(stretch->values[i]) : fabs(stretch->values[i]);
    }
}

static void weigh_edges(const op_case *c, const op_stretch *stretch) {
    if (stretch->tensor == X)
        stretch_weigh_edges(c, stretch, op_int(c, COLS), sqrt(op_real(c, COLS)) / 2);
}

static void adjust_layernorm(const op_case *c, const op_stretch *stretch) {
    weigh_edges(c, stretch);
    if (stretch->tensor != X || op_int(c, COLS) == 1)
        return;
    if (c->pattern == PATTERN_SHIFTED)
        shift_rows(c, stretch);
    else if (op_int(c, COLS) <= SHORT_ROW)
        spread_rows(c, stretch);
}

#define NORM_PATTERNS                                                                              \
    (OP_PLAIN_PATTERNS | OP_PATTERN(OUTLIERS) | OP_PATTERN(LARGE) | OP_PATTERN(TINY) |             \
     OP_PATTERN(ZEROS))

#define NORM_PARAMS                                                                                \
    {"rows", OP_SIZE, .model_sizes = "32, 1024, 8192"},                                            \
        {"cols", OP_SIZE, .model_sizes = "768, 3584, 4096, 5120, 8192, 16384"}, {                  \
        "eps", OP_REAL_OPTION, "1e-5", .trials = "eps = 1e-6; eps = 1e-3"                          \
    }

#define NORM_FIELDS                                                                                \
    .dtypes = FLOAT_DTYPES, .require = "eps >= 0", .tolerance = {0.999, NORM_ERROR},               \
    .terms = "cols", .has_noise = true, .inexact = true,                                           \
    .edge_cases = "rows = 7, cols = 769; rows = 8, cols = 768, pattern = tiny;"                    \
                  "rows = 8, cols = 100, eps = 1e-6, pattern = tiny;"                              \
                  "rows = 8, cols = 256, pattern = zeros; rows = 3, cols = 4096, pattern = large;" \
                  "rows = 4, cols = 1024, pattern = outliers;"                                     \
                  "rows = 5, cols = 3, pattern = signed;"                                          \
                  "rows = 3, cols = 1001, pattern = positive;"                                     \
                  "rows = 2, cols = 8192, pattern = positive",                                     \
    .example = "rows = 64, cols = 768", .rows = "rows"

static const char RMSNORM_STARTER[] = "int row = global_id(0);\n"
                                      "if (row >= rows)\n"
                                      "    return;\n"
                                      "int first = row * cols;\n"
                                      "float squares = 0.0f;\n"
                                      "for (int i = first; i < first + cols; i++)\n"
                                      "    squares += x[i] * x[i];\n"
                                      "float scale = rsqrt(squares / float(cols) + eps);\n"
                                      "for (int i = first; i < first + cols; i++)\n"
                                      "    y[i] = x[i] * scale * w[i - first];\n";

OP_DEFINE(rmsnorm) = {
    .name = "rmsnorm",
    .summary = "y = x w / sqrt(mean(x^2) + eps), along each row",
    NORM_FIELDS,
    .params = {NORM_PARAMS},
    .outputs = {{"y", .shape = "rows, cols"}},
    .inputs = {{"x", "rows, cols", .role = OP_DATA}, {"w", "cols", .role = OP_WEIGHT}},
    .flops = "4 * rows * cols",
    .patterns = NORM_PATTERNS | OP_PATTERN(SHIFTED),
    .advisory_patterns = OP_PATTERN(HUGE) | OP_PATTERN(INF) | OP_PATTERN(NAN),
    .adjust_input = weigh_edges,
    .compute = compute_rmsnorm,
    .starter = {"global: rows", "rows * cols < 2e9", RMSNORM_STARTER},
};

static const char ADD_RMSNORM_STARTER[] = "int row = global_id(0);\n"
                                          "if (row >= rows)\n"
                                          "    return;\n"
                                          "int first = row * cols;\n"
                                          "float squares = 0.0f;\n"
                                          "for (int i = first; i < first + cols; i++) {\n"
                                          "    float sum = x[i] + residual[i];\n"
                                          "    squares += sum * sum;\n"
                                          "}\n"
                                          "float scale = rsqrt(squares / float(cols) + eps);\n"
                                          "for (int i = first; i < first + cols; i++) {\n"
                                          "    float sum = x[i] + residual[i];\n"
                                          "    total[i] = sum;\n"
                                          "    y[i] = sum * scale * w[i - first];\n"
                                          "}\n";

OP_DEFINE(add_rmsnorm) = {
    .name = "add_rmsnorm",
    .summary = "total = x + residual, and y = rmsnorm(total)",
    NORM_FIELDS,
    .params = {NORM_PARAMS,
               {"weight_offset", OP_REAL_OPTION, "0.0", .trials = "weight_offset = 1.0"}},
    .inputs = {{"x", "rows, cols", .role = OP_DATA},
               {"w", "cols", .role = OP_WEIGHT},
               {"residual", "rows, cols", .role = OP_DATA}},
    .outputs = {{"y", .shape = "rows, cols"}, {"total", .shape = "rows, cols"}},
    .flops = "5 * rows * cols",
    /* vLLM rounds the sum, which also moves the mean square, and then the normalised value. */
    .roundoffs = 4,
    .factor_roundoffs = 3,
    .patterns = NORM_PATTERNS | OP_PATTERN(SHIFTED),
    .advisory_patterns = OP_PATTERN(INF) | OP_PATTERN(NAN),
    .adjust_input = weigh_edges,
    .compute = compute_add_rmsnorm,
    .starter = {"global: rows", "rows * cols < 2e9", ADD_RMSNORM_STARTER},
    .synonyms = {{"residual", "skip"},
                 {"total", "residualout outresidual sum"},
                 {"weight_offset", "weightbias"}},
    .output_tolerances = {{"total", {0.9999, 1e-5}}},
};

static const char LAYERNORM_STARTER[] = "int row = global_id(0);\n"
                                        "if (row >= rows)\n"
                                        "    return;\n"
                                        "int first = row * cols;\n"
                                        "float total = 0.0f, squares = 0.0f;\n"
                                        "for (int i = first; i < first + cols; i++)\n"
                                        "    total += x[i];\n"
                                        "float mean = total / float(cols);\n"
                                        "for (int i = first; i < first + cols; i++)\n"
                                        "    squares += (x[i] - mean) * (x[i] - mean);\n"
                                        "float scale = rsqrt(squares / float(cols) + eps);\n"
                                        "for (int i = 0; i < cols; i++) {\n"
                                        "    float normal = (x[first + i] - mean) * scale;\n"
                                        "    y[first + i] = normal * w[i] + bias[i];\n"
                                        "}\n";

OP_DEFINE(layernorm) = {
    .name = "layernorm",
    .summary = "y = (x - mean(x)) w / sqrt(variance(x) + eps) + bias, along each row",
    NORM_FIELDS,
    .params = {NORM_PARAMS},
    .outputs = {{"y", .shape = "rows, cols"}},
    .inputs = {{"x", "rows, cols", .role = OP_DATA},
               {"w", "cols", .role = OP_WEIGHT},
               {"bias", "cols", .role = OP_WEIGHT}},
    .flops = "7 * rows * cols",
    .patterns = NORM_PATTERNS,
    .advisory_patterns = OP_PATTERN(SHIFTED) | OP_PATTERN(HUGE) | OP_PATTERN(INF) | OP_PATTERN(NAN),
    .adjust_input = adjust_layernorm,
    .compute = compute_layernorm,
    .starter = {"global: rows", "rows * cols < 2e9", LAYERNORM_STARTER},
};
