#include "reference/products.h"

enum { N };

/* Ones and twos, whose squares average a third of what the dtype holds exactly. */
static void draw_exact(const op_case *c, const op_stretch *stretch) {
    double density = 1 / c->roundoff / 3 / (2.5 * op_real(c, N));
    for (int64_t i = 0; i < stretch->count; i++) {
        uint64_t random = stretch->random[i];
        bool is_end = stretch->first + i == 0 || stretch->first + i == op_int(c, N) - 1;
        double value = (random & 1 ? -1 : 1) * (random & 2 ? 2 : 1);
        stretch->values[i] = is_end || op_uniform(random) < density ? value : 0;
    }
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    if (c->pattern == PATTERN_EXACT) {
        draw_exact(c, stretch);
        return;
    }
    stretch_weigh_edges(c, stretch, op_int(c, N), sqrt(op_real(c, N)) / 2);
    double magnitude = pattern_magnitude(c);
    double bound = magnitude * magnitude * (1.5 * op_real(c, N) + 400);
    stretch_multiply(stretch, sqrt(fitting_factor(c, bound)));
}

/* Sums a run at a time, which also keeps the reference's own rounding far under f64's limit. */
static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    enum { RUN = 2048 };
    (void)first, (void)end;
    double x[RUN];
    for (int64_t start = 0; start < op_int(c, N); start += RUN) {
        int64_t count = least(RUN, op_int(c, N) - start);
        double total = 0;
        op_read(c, 0, start, count, x);
        for (int64_t i = 0; i < count; i++)
            total += x[i] * x[i];
        out->value[0] += total;
    }
}

static const char SUM_SQUARES_STARTER[] =
    "// One group: each thread sums its share, and then a tree adds the shares.\n"
    "shared float partial[WG];\n"
    "int t = local_id(0);\n"
    "float total = 0.0f;\n"
    "for (int i = t; i < n; i += WG)\n"
    "    total += x[i] * x[i];\n"
    "partial[t] = total;\n"
    "for (int width = WG / 2; width > 0; width /= 2) {\n"
    "    barrier();\n"
    "    if (t < width)\n"
    "        partial[t] += partial[t + width];\n"
    "}\n"
    "if (t == 0)\n"
    "    y[0] = partial[0];\n";

/* Beyond 2^18 terms a serial f32 sum drifts past the limit, so longer cases are exact ones. */
OP_DEFINE(sum_squares) = {
    .name = "sum_squares",
    .summary = "y = sum(x^2)",
    .dtypes = FLOAT_DTYPES ", f64",
    .params = {{"n", OP_SIZE, .model_sizes = "768, 4096, 14336, 131072"}},
    .inputs = {{"x", "n", .role = OP_DATA}},
    .outputs = {{"y", .shape = "1"}},
    .flops = "2 * n",
    PRODUCT_TOLERANCES,
    .terms = "n",
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(EXACT) | OP_PATTERN(LARGE) | OP_PATTERN(ZEROS),
    .advisory_patterns = OP_PATTERN(INF) | OP_PATTERN(NAN),
    .edge_cases = "n = 4096, pattern = positive; n = 32768, pattern = signed;"
                  "n = 65539, pattern = exact; n = 1048579, pattern = exact;"
                  "n = 2097152, pattern = exact",
    .example = "n = 65536",
    .adjust_input = adjust_input,
    .rows = "1",
    .compute = compute,
    .starter = {"groups: 1", "n < 2e9", SUM_SQUARES_STARTER},
    .synonyms = {{"sum_squares", "sumsq sumofsquares"}},
};
