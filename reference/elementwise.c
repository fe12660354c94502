#include "reference/rounding.h"

enum { N };

typedef struct {
    double value, scale, noise;
} element;

/* Applies `function` to each pair of inputs; an op of one input gets it twice. Until then the
 * inputs lie in the output's arrays. */
static inline void map(const op_case *c, int64_t first, int64_t end, const op_output *out,
                       int second_input, element (*function)(const op_case *, double, double)) {
    op_read(c, 0, first, end - first, out->value);
    op_read(c, second_input, first, end - first, out->scale);
    for (int64_t i = 0; i < end - first; i++) {
        element result = function(c, out->value[i], out->scale[i]);
        out->value[i] = result.value;
        out->scale[i] = result.scale;
        if (result.noise > 0)
            out->noise[i] = result.noise;
    }
}

static element add(const op_case *c, double a, double b) {
    (void)c;
    return (element){.value = a + b};
}

static element mul(const op_case *c, double a, double b) {
    (void)c;
    return (element){.value = a * b};
}

/* Below 0 the result follows exp(x), whose error grows with its argument until it underflows. */
static element silu(const op_case *c, double x, double unused) {
    (void)c, (void)unused;
    return (element){x / (1 + exp(-x)), 0, F32_ROUNDOFF * (4 + (x < 0 && x > -128 ? -4 * x : 0))};
}

static element silu_mul(const op_case *c, double gate, double up) {
    element result = silu(c, gate, 0);
    return (element){result.value * up, underflow_scale(c, up), result.noise};
}

/* (1 + tanh(z)) / 2 is 1 / (1 + exp(-2 z)), which does not cancel. A kernel's 1 + tanh(z) does, and
 * leaves an error in proportion to x: ten ulps of an f32 tanh, or a hardware tanh for half types.
 */
static element gelu(const op_case *c, double x, double unused) {
    (void)unused;
    double z = 0.7978845608028654 * (x + 0.044715 * x * x * x);
    double share = c->output_roundoff >= BF16_ROUNDOFF ? 1.0 / 128 : 1.0 / 16;
    return (element){x / (1 + exp(-2 * z)), share * fabs(x), 0};
}

static void compute_add(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    map(c, first, end, out, 1, add);
}

static void compute_mul(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    map(c, first, end, out, 1, mul);
}

static void compute_silu(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    map(c, first, end, out, 0, silu);
}

static void compute_silu_mul(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    map(c, first, end, out, 1, silu_mul);
}

static void compute_gelu(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    map(c, first, end, out, 0, gelu);
}

/* Far below 0 an activation is 0. One positive input leaves the shortest case something to miss. */
static void adjust_activation(const op_case *c, const op_stretch *stretch) {
    if (!has_plain_pattern(c) && stretch->tensor == 0 && stretch->first == 0 && stretch->count > 0)
        stretch->values[0] = fabs(stretch->values[0]);
}

#define ELEMENTWISE_FIELDS                                                                         \
    .dtypes = FLOAT_DTYPES,                                                                        \
    .params = {{"n", OP_SIZE, .model_sizes = "768, 4096, 11008, 14336, 458752"}},                  \
    .outputs = {{"y", .shape = "n"}}, .tolerance = {0.9999, 1e-5}, .inexact = true,                \
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(PEAKED) | OP_PATTERN(OUTLIERS) |                    \
                OP_PATTERN(LARGE) | OP_PATTERN(TINY) | OP_PATTERN(ZEROS) | OP_PATTERN(HUGE),       \
    .advisory_patterns = OP_PATTERN(INF) | OP_PATTERN(NAN),                                        \
    .edge_cases = "n = 4096, pattern = large; n = 1027, pattern = large;"                          \
                  "n = 4096, pattern = peaked; n = 4096, pattern = normal;"                        \
                  "n = 1024, pattern = tiny; n = 1024, pattern = huge; n = 1024, pattern = zeros;" \
                  "n = 2097159, pattern = signed",                                                 \
    .example = "n = 65536", .rows = "n"

static const char ADD_STARTER[] = "int i = global_id(0);\n"
                                  "if (i < n)\n"
                                  "    y[i] = a[i] + b[i];\n";

OP_DEFINE(add) = {
    .name = "add",
    .summary = "y = a + b",
    ELEMENTWISE_FIELDS,
    .inputs = {{"a", "n", .role = OP_DATA}, {"b", "n", .role = OP_WEIGHT}},
    .flops = "n",
    .compute = compute_add,
    .starter = {"global: n", "n < 2e9", ADD_STARTER},
};

static const char MUL_STARTER[] = "int i = global_id(0);\n"
                                  "if (i < n)\n"
                                  "    y[i] = a[i] * b[i];\n";

OP_DEFINE(mul) = {
    .name = "mul",
    .summary = "y = a b, element by element",
    ELEMENTWISE_FIELDS,
    .inputs = {{"a", "n", .role = OP_DATA}, {"b", "n", .role = OP_WEIGHT}},
    .flops = "n",
    .compute = compute_mul,
    .starter = {"global: n", "n < 2e9", MUL_STARTER},
};

static const char SILU_STARTER[] = "int i = global_id(0);\n"
                                   "if (i >= n)\n"
                                   "    return;\n"
                                   "float v = x[i];\n"
                                   "y[i] = v / (1.0f + exp(-v));\n";

OP_DEFINE(silu) = {
    .name = "silu",
    .summary = "y = x / (1 + exp(-x))",
    ELEMENTWISE_FIELDS,
    .inputs = {{"x", "n", .role = OP_DATA}},
    .flops = "4 * n",
    .has_noise = true,
    .adjust_input = adjust_activation,
    .compute = compute_silu,
    .starter = {"global: n", "n < 2e9", SILU_STARTER},
    .synonyms = {{"silu", "swish"}},
};

static const char SILU_MUL_STARTER[] = "int i = global_id(0);\n"
                                       "if (i >= n)\n"
                                       "    return;\n"
                                       "float g = gate[i];\n"
                                       "y[i] = g / (1.0f + exp(-g)) * up[i];\n";

OP_DEFINE(silu_mul) = {
    .name = "silu_mul",
    .summary = "y = silu(gate) up",
    ELEMENTWISE_FIELDS,
    .inputs = {{"gate", "n", .role = OP_DATA}, {"up", "n", .role = OP_WEIGHT}},
    .flops = "5 * n",
    .has_noise = true,
    .adjust_input = adjust_activation,
    .compute = compute_silu_mul,
    .starter = {"global: n", "n < 2e9", SILU_MUL_STARTER},
    .synonyms = {{"silu_mul", "swiglu siluandmul"}},
};

static const char GELU_STARTER[] =
    "int i = global_id(0);\n"
    "if (i >= n)\n"
    "    return;\n"
    "// (1 + tanh(u)) / 2 is the sigmoid of 2u, which does not cancel where x is negative.\n"
    "float v = x[i];\n"
    "float u = 0.797884561f * v * (1.0f + 0.044715f * v * v);\n"
    "y[i] = v / (1.0f + exp(-2.0f * u));\n";

OP_DEFINE(gelu) = {
    .name = "gelu",
    .summary = "y = x (1 + tanh(sqrt(2/pi) (x + 0.044715 x^3))) / 2",
    ELEMENTWISE_FIELDS,
    .inputs = {{"x", "n", .role = OP_DATA}},
    .flops = "9 * n",
    .adjust_input = adjust_activation,
    .compute = compute_gelu,
    .starter = {"global: n", "n < 2e9", GELU_STARTER},
};
