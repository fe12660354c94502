#include "reference/products.h"

enum { M, N, K, TRANS_A, TRANS_B, BATCH, ALPHA };
enum { A, B };

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    double bound = product_bound(c, op_int(c, K)) * larger(1, fabs(op_real(c, ALPHA)));
    if (stretch->tensor == A && c->pattern != PATTERN_EXACT)
        stretch_multiply(stretch, fitting_factor(c, bound));
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t m = op_int(c, M), n = op_int(c, N), k = op_int(c, K);
    bool trans_a = op_int(c, TRANS_A), trans_b = op_int(c, TRANS_B);
    for (int64_t row = first; row < end;) {
        int64_t batch = row / m, rows = least(end, (batch + 1) * m) - row;
        product p = {
            .a = {A, batch * m * k, trans_a ? m : k, .transposed = trans_a},
            .b = {B, batch * k * n, trans_b ? k : n, .transposed = trans_b},
            .first = row % m,
            .end = row % m + rows,
            .n = n,
            .k = k,
        };
        product_accumulate(c, &p, out->value + (row - first) * n, out->scale + (row - first) * n);
        row += rows;
    }
    product_take_roots(out->scale, (end - first) * n);
    double alpha = op_real(c, ALPHA);
    for (int64_t i = 0; alpha != 1 && i < (end - first) * n; i++) {
        out->value[i] *= alpha;
        out->scale[i] *= fabs(alpha);
    }
}

static const char MATMUL_STARTER[] = "int i = global_id(0);\n"
                                     "if (i >= m * n)\n"
                                     "    return;\n"
                                     "int row = i / n, col = i % n;\n"
                                     "float total = 0.0f;\n"
                                     "for (int j = 0; j < k; j++)\n"
                                     "    total += a[row * k + j] * b[j * n + col];\n"
                                     "c[i] = total;\n";

OP_DEFINE(matmul) = {
    .name = "matmul",
    .summary = "c = alpha a[m, k] b[k, n] + beta c, batched, with either input transposed",
    .dtypes = FLOAT_DTYPES ", f64",
    .params =
        {
            {"m", OP_SIZE, .model_sizes = "512, 2048, 4096"},
            {"n", OP_SIZE, .model_sizes = "768, 4096, 11008, 14336"},
            {"k", OP_SIZE, .model_sizes = "588, 768, 4096, 11008, 14336"},
            {"trans_a", OP_OPTION, "0", .trials = "trans_a = 1"},
            {"trans_b", OP_OPTION, "0", .trials = "trans_b = 1"},
            {"batch", OP_OPTION, "1", .trials = "batch = 2; batch = 3"},
            {"alpha", OP_REAL_OPTION, "1.0", .trials = "alpha = -2.0; alpha = 0.3"},
            {"beta", OP_REAL_OPTION, "0.0", .trials = "beta = 1.0; beta = -0.5"},
        },
    .require = "trans_a <= 1 && trans_b <= 1 && batch >= 1",
    .inputs = {{"a", "batch, trans_a ? k : m, trans_a ? m : k", .role = OP_DATA},
               {"b", "batch, trans_b ? n : k, trans_b ? k : n", .role = OP_WEIGHT}},
    .outputs = {{"c", .shape = "batch, m, n"}},
    .flops = "2 * batch * m * n * k",
    PRODUCT_TOLERANCES,
    .terms = "k",
    .patterns = PRODUCT_PATTERNS,
    .advisory_patterns = EXTREME_PATTERNS,
    .edge_cases = "m = 5, n = 7, k = 588; m = 3, n = 5, k = 4096, pattern = positive;"
                  "m = 4, n = 8, k = 4096, pattern = normal;"
                  "m = 131, n = 259, k = 37, pattern = exact;"
                  "m = 257, n = 130, k = 67, pattern = signed;"
                  "m = 256, n = 384, k = 64, pattern = exact;"
                  "m = 33, n = 65, k = 17, trans_a = 1, trans_b = 1, batch = 3;"
                  "m = 1, n = 2, k = 3, batch = 65537",
    .example = "m = 192, n = 256, k = 320",
    .adjust_input = adjust_input,
    .rows = "batch * m",
    .compute = compute,
    .starter = {"global: m * n", "m * k + k * n + m * n < 2e9", MATMUL_STARTER},
    .synonyms = {{"matmul", "gemm mulmat matrixmul"}},
    .usual_args = {{"lda", .value = "k"}, {"ldb ldc", .value = "n"}},
    .old_output_factor = "beta",
};
