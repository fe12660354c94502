#include "reference/rounding.h"

#include <stdlib.h>

enum { TOKENS, HEADS, DIM, POS, THETA, INTERLEAVED };

/* The error of an angle that is computed in f32: from the product and a fast sine's range
 * reduction, from the exponent of pow or exp2, and from a ratio that is raised to the power
 * `pair`. */
static double angle_error(double angle, double log_frequency, int64_t pair) {
    double roundoffs = pair == 0 ? 3 : 6 + 4 * fabs(log_frequency) + 2 * (double)pair;
    return F32_ROUNDOFF * angle * roundoffs;
}

/* Turns one pair in every head of a token. `out.value` holds the token's inputs. */
static void turn_pair(const op_case *c, int64_t pair, double angle, double error, op_output out) {
    int64_t dim = op_int(c, DIM);
    int64_t at = op_int(c, INTERLEAVED) ? 2 * pair : pair;
    int64_t apart = op_int(c, INTERLEAVED) ? 1 : dim / 2;
    double cosine = cos(angle), sine = sin(angle);
    double beyond_cap = larger(1, error / NOISE_CAP); /* what the noise cannot carry */
    for (int64_t head = 0; head < op_int(c, HEADS); head++, at += dim) {
        double x = out.value[at], y = out.value[at + apart];
        out.value[at] = x * cosine - y * sine;
        out.value[at + apart] = x * sine + y * cosine;
        out.scale[at] = out.scale[at + apart] = sqrt(x * x + y * y) * beyond_cap;
        out.noise[at] = out.noise[at + apart] = error;
    }
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t pairs = op_int(c, DIM) / 2, width = op_int(c, HEADS) * op_int(c, DIM);
    double *frequency = op_alloc(pairs);
    double log_ratio = log(op_real(c, THETA)) / (double)pairs;
    for (int64_t pair = 0; pair < pairs; pair++)
        frequency[pair] = pow(op_real(c, THETA), -(double)pair / (double)pairs);
    op_read(c, 0, first * width, (end - first) * width, out->value);
    for (int64_t token = first; token < end; token++) {
        int64_t at = (token - first) * width;
        op_output row = {out->value + at, out->scale + at, out->noise + at, NULL};
        for (int64_t pair = 0; pair < pairs; pair++) {
            double angle = (double)(op_int(c, POS) + token) * frequency[pair];
            turn_pair(c, pair, angle, angle_error(angle, log_ratio * (double)pair, pair), row);
        }
    }
    free(frequency);
}

static const char ROPE_STARTER[] =
    "int i = global_id(0), pairs = dim / 2;\n"
    "if (i >= tokens * heads * pairs)\n"
    "    return;\n"
    "int row = i / pairs, pair = i % pairs, at = row * dim + pair;\n"
    "float angle = float(pos + row / heads) * pow(theta, -float(pair) / float(pairs));\n"
    "float a = x[at], b = x[at + pairs];\n"
    "y[at] = a * cos(angle) - b * sin(angle);\n"
    "y[at + pairs] = a * sin(angle) + b * cos(angle);\n";

OP_DEFINE(rope) = {
    .name = "rope",
    .summary = "rotary position embedding: pair i of token t turns by (pos + t) theta^(-2i/dim)",
    .dtypes = FLOAT_DTYPES,
    .params =
        {
            {"tokens", OP_SIZE, .model_sizes = "512, 4096, 8192"},
            {"heads", OP_SIZE, .model_sizes = "8, 28, 32"},
            {"dim", OP_SIZE, .model_sizes = "64, 80, 96, 128, 256"},
            {"pos", OP_OPTION, "0",
             .trials = "pos = 1; pos = 37; pos = 4099; pos = max(131072 - tokens, 0)"},
            {"theta", OP_REAL_OPTION, "10000.0", .trials = "theta = 500000.0; theta = 1000000.0"},
            {"interleaved", OP_OPTION, "0", .trials = "interleaved = 1"},
        },
    .require = "dim % 2 == 0 && theta > 0 && interleaved <= 1",
    .inputs = {{"x", "tokens, heads, dim", .role = OP_DATA}},
    .outputs = {{"y", .shape = "tokens, heads, dim"}},
    .flops = "3 * tokens * heads * dim",
    .tolerance = {0.9999, 1e-5},
    .has_noise = true,
    .inexact = true,
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(OUTLIERS) | OP_PATTERN(ZEROS),
    .advisory_patterns = OP_PATTERN(NAN),
    .edge_cases = "tokens = 1, heads = 4, dim = 128, pos = 131071;"
                  "tokens = 1, heads = 2, dim = 128, pos = 131071, theta = 500000.0;"
                  "tokens = 3, heads = 2, dim = 64, pos = 131071;"
                  "tokens = 2, heads = 2, dim = 128, pos = 1000003;"
                  "tokens = 3, heads = 3, dim = 64, pos = 65535, interleaved = 1;"
                  "tokens = 5, heads = 3, dim = 6, pos = 2049;"
                  "tokens = 4100, heads = 1, dim = 16; tokens = 131072, heads = 1, dim = 4",
    .example = "tokens = 64, heads = 8, dim = 64",
    .rows = "tokens",
    .compute = compute,
    .starter = {"global: tokens * heads * dim / 2", "tokens * heads * dim < 2e9", ROPE_STARTER},
    .synonyms = {{"rope", "rotary"},
                 {"tokens", "ntokens numtokens seqlen"},
                 {"theta", "base freqbase"}},
};
