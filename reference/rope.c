#include "reference/rounding.h"

#include <stdlib.h>

enum { TOKENS, HEADS, DIM, POS, THETA, INTERLEAVED, ROTARY_DIM, HAS_POSITIONS, LINEAR_FACTOR };
enum { ORIGINAL_LEN = LINEAR_FACTOR + 1, LLAMA3_FACTOR, LOW_FREQ_FACTOR, HIGH_FREQ_FACTOR };
enum { YARN_FACTOR = HIGH_FREQ_FACTOR + 1, BETA_FAST, BETA_SLOW, YARN_TRUNCATE, MSCALE };
enum { X, POSITIONS };

static const double WHOLE_TURN = 6.283185307179586;

/* Frequencies */

typedef struct {
    double value;
    double roundoffs; /* of an angle that is computed from it in f32 */
} frequency;

/* Divides the share `slowed` of a frequency by `factor`. That share, before it is clamped, is off
 * by `roundoffs`, which count only on the ramp between 0 and 1. */
static void slow_down(frequency *f, double factor, double slowed, double roundoffs) {
    if (factor == 1)
        return;
    double share = fmin(fmax(slowed, 0), 1), ratio = 1 - share + share / factor;
    f->value *= ratio;
    f->roundoffs += 4 + (slowed > -0.01 && slowed < 1.01 ? (4 + roundoffs) / ratio : 0);
}

/* The pair that makes so many turns within the original length. */
static double pair_with_turns(const op_case *c, double turns) {
    return op_real(c, ROTARY_DIM) / 2 * log(op_real(c, ORIGINAL_LEN) / (turns * WHOLE_TURN)) /
           log(op_real(c, THETA));
}

static void apply_yarn(const op_case *c, int64_t pair, frequency *f) {
    double low = pair_with_turns(c, op_real(c, BETA_FAST)),
           high = pair_with_turns(c, op_real(c, BETA_SLOW));
    low = fmax(op_int(c, YARN_TRUNCATE) ? floor(low) : low, 0);
    high = fmin(op_int(c, YARN_TRUNCATE) ? ceil(high) : high, op_real(c, ROTARY_DIM) - 1);
    double width = high == low ? 0.001 : high - low;
    slow_down(f, op_real(c, YARN_FACTOR), ((double)pair - low) / width,
              op_int(c, YARN_TRUNCATE) ? 0 : 16 * fabs(high / width));
}

/* An angle's error comes from the product and a fast sine's range reduction, from the exponent of
 * pow or exp2, and from a ratio that is raised to the power `pair`. */
static frequency frequency_of(const op_case *c, int64_t pair) {
    double pairs = op_real(c, ROTARY_DIM) / 2, theta = op_real(c, THETA);
    frequency f = {pow(theta, -(double)pair / pairs),
                   pair == 0 ? 3
                             : 6 + 4 * fabs(log(theta) / pairs * (double)pair) + 2 * (double)pair};
    double turns = op_real(c, ORIGINAL_LEN) * f.value / WHOLE_TURN,
           high = op_real(c, HIGH_FREQ_FACTOR);
    double band = high - op_real(c, LOW_FREQ_FACTOR);
    slow_down(&f, op_real(c, LLAMA3_FACTOR), (high - turns) / band, f.roundoffs * turns / band);
    apply_yarn(c, pair, &f);
    slow_down(&f, op_real(c, LINEAR_FACTOR), 2, 0);
    return f;
}

/* The reference */

/* Turns one pair in every head of a token. `out.value` holds the token's inputs. */
static void turn_pair(const op_case *c, int64_t pair, double angle, double error, op_output out) {
    int64_t dim = op_int(c, DIM);
    int64_t at = op_int(c, INTERLEAVED) ? 2 * pair : pair;
    int64_t apart = op_int(c, INTERLEAVED) ? 1 : op_int(c, ROTARY_DIM) / 2;
    double cosine = cos(angle), sine = sin(angle);
    double beyond_cap = larger(1, error / NOISE_CAP); /* what the noise cannot carry */
    for (int64_t head = 0; head < op_int(c, HEADS); head++, at += dim) {
        double x = out.value[at] * op_real(c, MSCALE),
               y = out.value[at + apart] * op_real(c, MSCALE);
        out.value[at] = x * cosine - y * sine;
        out.value[at + apart] = x * sine + y * cosine;
        out.scale[at] = out.scale[at + apart] = sqrt(x * x + y * y) * beyond_cap;
        out.noise[at] = out.noise[at + apart] = error;
    }
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t pairs = op_int(c, ROTARY_DIM) / 2, width = op_int(c, HEADS) * op_int(c, DIM);
    frequency *frequencies = (frequency *)op_alloc(2 * pairs);
    for (int64_t pair = 0; pair < pairs; pair++)
        frequencies[pair] = frequency_of(c, pair);
    op_read(c, X, first * width, (end - first) * width, out->value);
    for (int64_t token = first; token < end; token++) {
        int64_t at = (token - first) * width;
        int64_t place =
            op_int(c, HAS_POSITIONS) ? (int64_t)op_read_integer(c, POSITIONS, token) : token;
        op_output row = {out->value + at, out->scale + at, out->noise + at, NULL};
        for (int64_t pair = 0; pair < pairs; pair++) {
            double angle = (double)(op_int(c, POS) + place) * frequencies[pair].value;
            turn_pair(c, pair, angle, F32_ROUNDOFF * fabs(angle) * frequencies[pair].roundoffs,
                      row);
        }
    }
    free(frequencies);
}

/* Positions repeat and come in no order. Most are small, where an angle must be precise. */
static void adjust_input(const op_case *c, const op_stretch *stretch) {
    (void)c;
    for (int64_t i = 0; stretch->tensor == POSITIONS && i < stretch->count; i++)
        stretch->values[i] = floor(stretch->values[i] / (1 << 4 * (stretch->random[i] & 3)));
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
            {"rotary_dim", OP_OPTION, "dim",
             .trials = "rotary_dim = max(dim / 4 * 2, 2); rotary_dim = max(dim - 2, 2)",
             .extra = true},
            {"has_positions", OP_OPTION, "0", .trials = "has_positions = 1", .extra = true},
            {"linear_factor", OP_REAL_OPTION, "1.0", .trials = "linear_factor = 8.0",
             .extra = true},
            {"original_len", OP_OPTION, "8192", .trials = "original_len = 4096", .extra = true},
            {"llama3_factor", OP_REAL_OPTION, "1.0",
             .trials = "llama3_factor = 8.0; llama3_factor = 32.0", .extra = true},
            {"low_freq_factor", OP_REAL_OPTION, "1.0", .trials = "low_freq_factor = 2.0",
             .extra = true},
            {"high_freq_factor", OP_REAL_OPTION, "4.0", .trials = "high_freq_factor = 8.0",
             .extra = true},
            {"yarn_factor", OP_REAL_OPTION, "1.0",
             .trials = "yarn_factor = 4.0; yarn_factor = 40.0", .extra = true},
            {"beta_fast", OP_REAL_OPTION, "32.0", .trials = "beta_fast = 16.0", .extra = true},
            {"beta_slow", OP_REAL_OPTION, "1.0", .trials = "beta_slow = 2.0", .extra = true},
            {"yarn_truncate", OP_OPTION, "1", .trials = "yarn_truncate = 0", .extra = true},
            {"mscale", OP_REAL_OPTION, "1 + 0.06931471805599453 * log2(yarn_factor)",
             .trials = "mscale = 1.0; mscale = 1.25", .extra = true},
        },
    .require =
        "dim % 2 == 0 && theta > 0 && interleaved <= 1 && rotary_dim % 2 == 0 && "
        "rotary_dim <= dim && has_positions <= 1 && original_len >= 1 && linear_factor >= 1 && "
        "llama3_factor >= 1 && low_freq_factor < high_freq_factor && yarn_factor >= 1 && "
        "(yarn_factor == 1 || theta > 1) && beta_slow > 0 && beta_fast > beta_slow && "
        "yarn_truncate <= 1",
    .inputs = {{"x", "tokens, heads, dim", .role = OP_DATA},
               {"positions", "tokens * has_positions", OP_WEIGHT, "i32", .extra = true}},
    .ranges = {{"positions", "0", "131071"}},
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
    .adjust_input = adjust_input,
    .compute = compute,
    .starter = {"global: tokens * heads * dim / 2", "tokens * heads * dim < 2e9", ROPE_STARTER},
    .synonyms = {{"rope", "rotary"},
                 {"tokens", "ntokens numtokens seqlen"},
                 {"theta", "base freqbase"}},
};
