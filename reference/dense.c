/* Matrix products with a bias. */
#include "reference/products.h"

#include <stdlib.h>

enum { M, N, K };
enum { LEFT, RIGHT, BIAS };

/* Rows [first, end) of left right + bias, and the sums of their squared terms. */
static void multiply_with_bias(const op_case *c, int64_t first, int64_t end, bool transposed,
                               double *sums, double *squares) {
    int64_t n = op_int(c, N), k = op_int(c, K);
    for (int64_t row = 0; row < end - first; row++)
        op_read(c, BIAS, 0, n, sums + row * n);
    for (int64_t i = 0; i < (end - first) * n; i++)
        squares[i] = sums[i] * sums[i];
    operand right = {RIGHT, .stride = transposed ? k : n, .transposed = transposed};
    product_accumulate(c, &(product){{LEFT, .stride = k}, right, first, end, n, k}, sums, squares);
}

static void adjust_dense(const op_case *c, const op_stretch *stretch) {
    product_fit_input(c, stretch, op_int(c, K));
}

static void compute_dense(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    multiply_with_bias(c, first, end, true, out->value, out->scale);
    product_take_roots(out->scale, (end - first) * op_int(c, N));
}

/* True for `chosen` of every `total` indices, evenly spread. */
static bool is_chosen(int64_t index, int64_t chosen, int64_t total, uint64_t offset) {
    return (index + (int64_t)(offset % (uint64_t)total)) % total * chosen % total < chosen;
}

/* All m n outputs meet in one sum, which must stay exact. So only `rows` by `cols` of them can be
 * positive, and each of those has `depth` products of at most 2 and a bias of at most 1. */
static void draw_exact(const op_case *c, const op_stretch *stretch) {
    int64_t m = op_int(c, M), n = op_int(c, N), k = op_int(c, K);
    int64_t budget = (int64_t)(1 / c->roundoff) - 1, outputs = budget / 5;
    int64_t cols = least(n, outputs / least(m, (int64_t)sqrt((double)outputs)));
    int64_t rows = least(m, outputs / cols), depth = least(k, (budget / (rows * cols) - 1) / 2);
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t index = stretch->first + i;
        uint64_t random = stretch->random[i];
        double sign = random >> 63 ? -1 : 1;
        if (stretch->tensor == LEFT) {
            bool used = is_chosen(index / k, rows, m, c->seed) &&
                        is_chosen(index % k, depth, k, op_mix(c->seed, (uint64_t)(index / k)));
            stretch->values[i] = used ? sign : 0;
        } else if (!is_chosen(index % n, cols, n, c->seed >> 24)) {
            stretch->values[i] = stretch->tensor == BIAS ? -1 : 0;
        } else if (stretch->tensor == RIGHT) {
            stretch->values[i] = sign * (double)(1 + random % 2);
        } else {
            stretch->values[i] = rows < m && sign > 0 ? 0 : sign;
        }
    }
}

/* In f16 the two factors share the shrinking, to keep them clear of the subnormals. */
static void adjust_relu_sum(const op_case *c, const op_stretch *stretch) {
    if (c->pattern == PATTERN_EXACT && op_int(c, M) && op_int(c, N)) {
        draw_exact(c, stretch);
        return;
    }
    if (stretch->tensor != BIAS && op_int(c, K) <= SHORT_ROW)
        stretch_keep_from_zero(stretch);
    double bound = op_real(c, M) * op_real(c, N) * product_bound(c, op_int(c, K));
    double factor = fitting_factor(c, bound);
    stretch_multiply(stretch, stretch->tensor == BIAS ? factor : sqrt(factor));
}

static void compute_relu_sum(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    (void)first, (void)end;
    int64_t m = op_int(c, M), n = op_int(c, N);
    if (!m || !n)
        return;
    int64_t band = least(m, 1 + (1 << 17) / n);
    double *sums = op_alloc(2 * band * n), *squares = sums + band * n;
    for (int64_t row = 0; row < m; row += band) {
        int64_t rows = least(band, m - row);
        multiply_with_bias(c, row, row + rows, false, sums, squares);
        for (int64_t i = 0; i < rows * n; i++) {
            out->value[0] += sums[i] < 0 ? 0 : sums[i];
            /* An output far under 0 passes none of its rounding on. */
            if (sums[i] >= 0 || sums[i] * sums[i] < squares[i] / 256)
                out->scale[0] += squares[i];
        }
    }
    product_take_roots(out->scale, 1);
    free(sums);
}

static const char DENSE_STARTER[] = "int i = global_id(0);\n"
                                    "if (i >= m * n)\n"
                                    "    return;\n"
                                    "int row = i / n, col = i % n;\n"
                                    "float total = 0.0f;\n"
                                    "for (int j = 0; j < k; j++)\n"
                                    "    total += x[row * k + j] * w[col * k + j];\n"
                                    "y[i] = total + bias[col];\n";

OP_DEFINE(dense) = {
    .name = "dense",
    .summary = "y[m, n] = x[m, k] w[n, k]' + bias[n]",
    .dtypes = FLOAT_DTYPES ", f64",
    .params = {{"m", OP_SIZE, .model_sizes = "512, 2048, 4096"},
               {"n", OP_SIZE, .model_sizes = "768, 2304, 4096, 14336"},
               {"k", OP_SIZE, .model_sizes = "588, 768, 3072, 4096, 14336"}},
    .inputs = {{"x", "m, k", .role = OP_DATA},
               {"w", "n, k", .role = OP_WEIGHT},
               {"bias", "n", .role = OP_WEIGHT}},
    .outputs = {{"y", .shape = "m, n"}},
    .flops = "m * n * (2 * k + 1)",
    PRODUCT_TOLERANCES,
    .terms = "k + 1",
    .roundoffs = 3, /* the product may be rounded before the bias cancels half of it */
    .patterns = PRODUCT_PATTERNS,
    .advisory_patterns = EXTREME_PATTERNS,
    .edge_cases = "m = 5, n = 7, k = 588; m = 3, n = 5, k = 4096, pattern = positive;"
                  "m = 4, n = 8, k = 4096, pattern = normal;"
                  "m = 131, n = 259, k = 37, pattern = exact;"
                  "m = 257, n = 130, k = 67, pattern = zeros",
    .example = "m = 192, n = 256, k = 320",
    .adjust_input = adjust_dense,
    .rows = "m",
    .compute = compute_dense,
    .starter = {"global: m * n", "m * k + k * n + m * n < 2e9", DENSE_STARTER},
    .synonyms = {{"dense", "linear"}},
};

static const char MATMUL_BIAS_RELU_SUM_STARTER[] =
    "// One group: each thread sums its share, and then a tree adds the shares.\n"
    "shared float partial[WG];\n"
    "int t = local_id(0);\n"
    "float total = 0.0f;\n"
    "for (int i = t; i < m * n; i += WG) {\n"
    "    int row = i / n, col = i % n;\n"
    "    float value = 0.0f;\n"
    "    for (int j = 0; j < k; j++)\n"
    "        value += a[row * k + j] * b[j * n + col];\n"
    "    value += bias[col];\n"
    "    total += value < 0.0f ? 0.0f : value;\n"
    "}\n"
    "partial[t] = total;\n"
    "for (int width = WG / 2; width > 0; width /= 2) {\n"
    "    barrier();\n"
    "    if (t < width)\n"
    "        partial[t] += partial[t + width];\n"
    "}\n"
    "if (t == 0)\n"
    "    y[0] = partial[0];\n";

/* The sizes keep m n under 2^18, where a serial f32 sum of the outputs is still good. */
OP_DEFINE(matmul_bias_relu_sum) = {
    .name = "matmul_bias_relu_sum",
    .summary = "y = sum(max(a[m, k] b[k, n] + bias[n], 0))",
    .dtypes = FLOAT_DTYPES,
    .params = {{"m", OP_SIZE, .model_sizes = "128, 256"},
               {"n", OP_SIZE, .model_sizes = "256, 768, 1024"},
               {"k", OP_SIZE, .model_sizes = "588, 1024, 4096"}},
    .inputs = {{"a", "m, k", .role = OP_DATA},
               {"b", "k, n", .role = OP_WEIGHT},
               {"bias", "n", .role = OP_WEIGHT}},
    .outputs = {{"y", .shape = "1"}},
    .flops = "m * n * (2 * k + 3)",
    PRODUCT_TOLERANCES,
    .terms = "m * n + k",
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(EXACT),
    .advisory_patterns = OP_PATTERN(INF),
    .edge_cases = "m = 5, n = 7, k = 588; m = 3, n = 5, k = 4096, pattern = positive;"
                  "m = 2, n = 3, k = 4096, pattern = normal; m = 3, n = 9, k = 2, pattern = signed;"
                  "m = 131, n = 259, k = 37, pattern = exact;"
                  "m = 257, n = 130, k = 3, pattern = exact",
    .example = "m = 96, n = 128, k = 160",
    .adjust_input = adjust_relu_sum,
    .rows = "1",
    .compute = compute_relu_sum,
    .starter = {"groups: 1", "m * k + k * n + m * n < 2e9", MATMUL_BIAS_RELU_SUM_STARTER},
    .usual_args = {MATMUL_ARGS},
};
