/* The gradients of the norms. A "row" of the reference is one column of dw, and the same share of
 * dx, which need not be whole rows of it. */
#include "reference/rounding.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS, COLS, EPS, WEIGHT_OFFSET };
enum { X, W, DY, RSTD, MEAN };
enum { DX, DW, DBIAS };

#define NORM_ERROR 1e-4
#define ROUNDOFFS 4

/* Inputs */

/* A row of one or two normalises to the same values whatever it holds, and so has no gradient,
 * unless it is as small as eps. The first row of a short case is. */
static void shrink_first_row(const op_case *c, const op_stretch *stretch) {
    for (int64_t i = 0; i < stretch->count && stretch->first + i < op_int(c, COLS); i++)
        stretch->values[i] = sqrt(op_real(c, EPS)) * (2 * op_uniform(stretch->random[i]) - 1);
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    if (stretch->tensor == X && op_int(c, COLS) <= 2 && op_real(c, EPS) > 0)
        shrink_first_row(c, stretch);
    if (stretch->tensor == X)
        stretch_weigh_edges(c, stretch, op_int(c, COLS), sqrt(op_real(c, COLS)) / 2);
    if (stretch->tensor == DY && c->pattern == PATTERN_POSITIVE)
        stretch_multiply(stretch, fitting_factor(c, op_real(c, ROWS)));
}

/* `means` is NULL for an RMS norm. */
static void save_statistics(const op_case *c, int64_t first, int64_t end, double *rstds,
                            double *means) {
    int64_t cols = op_int(c, COLS);
    double *x = op_alloc(cols);
    for (int64_t row = first; cols > 0 && row < end; row++) {
        double mean = 0, squares = 0;
        op_read(c, X, row * cols, cols, x);
        for (int64_t i = 0; means && i < cols; i++)
            mean += x[i];
        mean /= (double)cols;
        for (int64_t i = 0; i < cols; i++)
            squares += (x[i] - mean) * (x[i] - mean);
        rstds[row - first] = 1 / sqrt(squares / (double)cols + op_real(c, EPS));
        if (means)
            means[row - first] = mean;
    }
    free(x);
}

static void forward_rmsnorm(const op_case *c, int64_t first, int64_t end, double *const *saved) {
    save_statistics(c, first, end, saved[RSTD], NULL);
}

static void forward_layernorm(const op_case *c, int64_t first, int64_t end, double *const *saved) {
    save_statistics(c, first, end, saved[RSTD], saved[MEAN]);
}

/* The reference */

typedef struct {
    const op_case *c;
    bool is_centred;
    double weight_offset;
    double noise;
} norm;

typedef struct {
    double mean, rstd;
    /* What to add to the size of a normalised value, so that the limit covers a kernel that forms
     * its own mean, or multiplies x - mean out. */
    double reach;
} statistics;

static statistics statistics_of(const norm *n, int64_t row) {
    statistics s = {0};
    op_read(n->c, RSTD, row, 1, &s.rstd);
    if (n->is_centred) {
        op_read(n->c, MEAN, row, 1, &s.mean);
        double sum_error = F32_ROUNDOFF * (4 + 2 * sqrt(op_real(n->c, COLS)));
        s.reach = sum_error * (1 + fabs(s.mean * s.rstd)) /
                  larger(NORM_ERROR, ROUNDOFFS * n->c->output_roundoff);
    }
    return s;
}

typedef struct {
    double sum, squares;
} sum_of_terms;

static void add_term(sum_of_terms *to, double term, double size) {
    to->sum += term;
    to->squares += size * size;
}

/* Turns a row of x into dx, and a row of dy into its scales. With g = dy w and the normalised
 * values u, dx is rstd (g - mean(g) - u mean(g u)), and the three may cancel. */
static void backward_row(const norm *n, int64_t row, const double *w, double *x, double *dy) {
    int64_t cols = op_int(n->c, COLS);
    statistics s = statistics_of(n, row);
    sum_of_terms plain = {0}, along = {0};
    for (int64_t i = 0; i < cols; i++) {
        double g = dy[i] * (w[i] + n->weight_offset);
        double size = fabs(dy[i]) * (fabs(w[i]) + fabs(n->weight_offset));
        x[i] = (x[i] - s.mean) * s.rstd;
        if (n->is_centred)
            add_term(&plain, g, size);
        add_term(&along, g * x[i], size * (fabs(x[i]) + s.reach));
    }
    double plain_size = fabs(plain.sum) + sqrt(plain.squares);
    double along_size = fabs(along.sum) + sqrt(along.squares) + s.reach * fabs(plain.sum);
    for (int64_t i = 0; i < cols; i++) {
        double g = dy[i] * (w[i] + n->weight_offset);
        double size = larger(fabs(dy[i]) * (fabs(w[i]) + fabs(n->weight_offset)), n->c->floor);
        dy[i] = s.rstd * (size + (plain_size + (fabs(x[i]) + s.reach) * along_size) / (double)cols);
        x[i] = s.rstd * (g - (plain.sum + x[i] * along.sum) / (double)cols);
    }
}

/* Elements [first, end) of dx. */
static void compute_dx(const norm *n, int64_t first, int64_t end, const op_output *dx) {
    int64_t cols = op_int(n->c, COLS);
    double *w = op_alloc(3 * cols), *values = w + cols, *scales = values + cols;
    op_read(n->c, W, 0, cols, w);
    for (int64_t at = first; at < end;) {
        int64_t row = at / cols, count = least(end, (row + 1) * cols) - at;
        op_read(n->c, X, row * cols, cols, values);
        op_read(n->c, DY, row * cols, cols, scales);
        backward_row(n, row, w, values, scales);
        memcpy(dx->value + at - first, values + at % cols, (size_t)count * sizeof(double));
        memcpy(dx->scale + at - first, scales + at % cols, (size_t)count * sizeof(double));
        at += count;
    }
    for (int64_t i = 0; n->noise > 0 && i < end - first; i++)
        dx->noise[i] = n->noise;
    free(w);
}

/* Columns [first, end) of dw and, for a layer norm, of dbias. */
static void sum_columns(const norm *n, int64_t first, int64_t end, const op_output *out) {
    int64_t cols = op_int(n->c, COLS), count = end - first;
    double *x = op_alloc(2 * count), *dy = x + count;
    for (int64_t row = 0; row < op_int(n->c, ROWS); row++) {
        statistics s = statistics_of(n, row);
        op_read(n->c, X, row * cols + first, count, x);
        op_read(n->c, DY, row * cols + first, count, dy);
        for (int64_t i = 0; i < count; i++) {
            double normalised = (x[i] - s.mean) * s.rstd;
            double size = dy[i] * (larger(fabs(normalised), n->c->floor) + s.reach);
            out[DW].value[i] += dy[i] * normalised;
            out[DW].scale[i] += size * size;
        }
        for (int64_t i = 0; n->is_centred && i < count; i++) {
            out[DBIAS].value[i] += dy[i];
            out[DBIAS].scale[i] += dy[i] * dy[i];
        }
    }
    for (int64_t i = 0; i < count; i++) {
        out[DW].scale[i] = sqrt(out[DW].scale[i]);
        out[DW].noise[i] = n->noise;
        if (n->is_centred)
            out[DBIAS].scale[i] = sqrt(out[DBIAS].scale[i]);
    }
    free(x);
}

/* A kernel may form its own rstd, and beside outliers a serial f32 sum drops small squares. */
static void compute(norm n, int64_t first, int64_t end, const op_output *out) {
    n.noise = n.c->pattern == PATTERN_OUTLIERS ? F32_ROUNDOFF * op_real(n.c, COLS) : 0;
    compute_dx(&n, first * op_int(n.c, ROWS), end * op_int(n.c, ROWS), &out[DX]);
    sum_columns(&n, first, end, out);
}

static void compute_rmsnorm(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    compute((norm){.c = c, .weight_offset = op_real(c, WEIGHT_OFFSET)}, first, end, out);
}

static void compute_layernorm(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    compute((norm){.c = c, .is_centred = true}, first, end, out);
}

#define NORM_PARAMS                                                                                \
    {"rows", OP_SIZE, .model_sizes = "32, 1024, 8192"},                                            \
        {"cols", OP_SIZE, .model_sizes = "128, 768, 3584, 4096, 5120, 8192, 16384"}, {             \
        "eps", OP_REAL_OPTION, "1e-5", .trials = "eps = 1e-6; eps = 1e-3"                          \
    }

#define NORM_INPUTS                                                                                \
    {"x", "rows, cols", OP_DATA, .forward = OP_FORWARD_READ}, {"w", "cols", .role = OP_WEIGHT},    \
        {"dy", "rows, cols", .role = OP_WEIGHT}, {                                                 \
        "rstd", "rows", OP_WEIGHT, "f32", .forward = OP_FORWARD_SAVED                              \
    }

/* Liger rounds dy w and the normalised value to the dtype, as the forward pass of Llama does. */
#define NORM_FIELDS                                                                                \
    .dtypes = FLOAT_DTYPES, .require = "eps >= 0", .tolerance = {0.999, NORM_ERROR},               \
    .terms = "max(rows, cols)", .roundoffs = ROUNDOFFS, .factor_roundoffs = ROUNDOFFS - 1,         \
    .has_noise = true, .inexact = true,                                                            \
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(OUTLIERS) | OP_PATTERN(SHIFTED) |                   \
                OP_PATTERN(LARGE) | OP_PATTERN(TINY) | OP_PATTERN(ZEROS),                          \
    .advisory_patterns = OP_PATTERN(NAN),                                                          \
    .edge_cases = "rows = 7, cols = 769; rows = 8, cols = 100, pattern = tiny;"                    \
                  "rows = 8, cols = 256, pattern = zeros; rows = 3, cols = 4096, pattern = large;" \
                  "rows = 4, cols = 1024, pattern = outliers;"                                     \
                  "rows = 6, cols = 320, pattern = shifted;"                                       \
                  "rows = 3, cols = 1001, pattern = positive;"                                     \
                  "rows = 4099, cols = 24, pattern = positive;"                                    \
                  "rows = 1031, cols = 136, pattern = signed",                                     \
    .example = "rows = 64, cols = 768", .adjust_input = adjust_input, .rows = "cols"

#define NORM_SYNONYMS                                                                              \
    {"x", "inp input"}, {"w", "weight gamma"}, {"dy", "dout gradout gradoutput"},                  \
        {"rstd", "invvar invstd invrms"}, {"dx", "dinp gradinput"}, {                              \
        "dw", "dweight dgamma gradweight"                                                          \
    }

static const char RMSNORM_STARTER[] =
    "// Thread t makes row t of dx, and column t of dw.\n"
    "int t = global_id(0), first = min(t, rows) * cols;\n"
    "if (t < rows) {\n"
    "    float scale = rstd[t], along = 0.0f;\n"
    "    for (int i = 0; i < cols; i++) {\n"
    "        float g = dy[first + i] * w[i];\n"
    "        along += g * x[first + i] * scale;\n"
    "    }\n"
    "    for (int i = 0; i < cols; i++) {\n"
    "        float g = dy[first + i] * w[i];\n"
    "        float normal = x[first + i] * scale;\n"
    "        dx[first + i] = scale * (g - normal * along / float(cols));\n"
    "    }\n"
    "}\n"
    "if (t < cols) {\n"
    "    float total = 0.0f;\n"
    "    for (int row = 0; row < rows; row++) {\n"
    "        float normal = x[row * cols + t] * rstd[row];\n"
    "        total += normal * dy[row * cols + t];\n"
    "    }\n"
    "    dw[t] = total;\n"
    "}\n";

OP_DEFINE(rmsnorm_backward) = {
    .name = "rmsnorm_backward",
    .summary = "the gradients of rmsnorm for x and w",
    NORM_FIELDS,
    .params = {NORM_PARAMS,
               {"weight_offset", OP_REAL_OPTION, "0.0", .trials = "weight_offset = 1.0"}},
    .inputs = {NORM_INPUTS},
    .outputs = {{"dx", .shape = "rows, cols"}, {"dw", "cols", .optional = true}},
    .flops = "9 * rows * cols",
    .forward = forward_rmsnorm,
    .compute = compute_rmsnorm,
    .starter = {"global: max(rows, cols)", "rows * cols < 2e9", RMSNORM_STARTER},
    .synonyms = {{"rmsnorm_backward", "rmsnormbwd rmsnormback rmsnormgrad"}, NORM_SYNONYMS},
};

static const char LAYERNORM_STARTER[] =
    "// Thread t makes row t of dx, and column t of dw and dbias.\n"
    "int t = global_id(0), first = min(t, rows) * cols;\n"
    "float plain = 0.0f, along = 0.0f, for_w = 0.0f, for_bias = 0.0f;\n"
    "for (int i = 0; t < rows && i < cols; i++) {\n"
    "    float g = dy[first + i] * w[i] / float(cols);\n"
    "    plain += g;\n"
    "    along += g * (x[first + i] - mean[t]) * rstd[t];\n"
    "}\n"
    "for (int i = 0; t < rows && i < cols; i++) {\n"
    "    float g = dy[first + i] * w[i];\n"
    "    float normal = (x[first + i] - mean[t]) * rstd[t];\n"
    "    dx[first + i] = rstd[t] * (g - plain - normal * along);\n"
    "}\n"
    "if (t >= cols)\n"
    "    return;\n"
    "for (int row = 0; row < rows; row++) {\n"
    "    float slope = dy[row * cols + t];\n"
    "    for_w += slope * (x[row * cols + t] - mean[row]) * rstd[row];\n"
    "    for_bias += slope;\n"
    "}\n"
    "dw[t] = for_w;\n"
    "dbias[t] = for_bias;\n";

OP_DEFINE(layernorm_backward) = {
    .name = "layernorm_backward",
    .summary = "the gradients of layernorm for x, w and the bias",
    NORM_FIELDS,
    .params = {NORM_PARAMS},
    .inputs = {NORM_INPUTS, {"mean", "rows", OP_WEIGHT, "f32", .forward = OP_FORWARD_SAVED}},
    .outputs = {{"dx", .shape = "rows, cols"},
                {"dw", "cols", .optional = true},
                {"dbias", "cols", .optional = true}},
    .flops = "13 * rows * cols",
    .forward = forward_layernorm,
    .compute = compute_layernorm,
    .starter = {"global: max(rows, cols)", "rows * cols < 2e9", LAYERNORM_STARTER},
    .synonyms = {{"layernorm_backward", "layernormbwd layernormgrad lnbwd"},
                 NORM_SYNONYMS,
                 {"dbias", "db dbeta gradbias"}},
};
