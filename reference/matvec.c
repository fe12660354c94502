#include "reference/products.h"

enum { M, K };
enum { A, X };

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    product_fit_input(c, stretch, op_int(c, K));
}

/* As the row x' a', which puts the many outputs in the inner loop. */
static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t k = op_int(c, K);
    product p = {{X, .stride = k}, {A, first * k, k, .transposed = true}, 0, 1, end - first, k};
    product_accumulate(c, &p, out->value, out->scale);
    product_take_roots(out->scale, end - first);
}

static const char MATVEC_STARTER[] = "int row = global_id(0);\n"
                                     "if (row >= m)\n"
                                     "    return;\n"
                                     "float total = 0.0f;\n"
                                     "for (int j = 0; j < k; j++)\n"
                                     "    total += a[row * k + j] * x[j];\n"
                                     "y[row] = total;\n";

OP_DEFINE(matvec) = {
    .name = "matvec",
    .summary = "y[m] = a[m, k] x[k]",
    .dtypes = FLOAT_DTYPES ", f64",
    .params = {{"m", OP_SIZE, .model_sizes = "768, 4096, 14336, 32000"},
               {"k", OP_SIZE, .model_sizes = "588, 768, 4096, 11008, 14336"}},
    .inputs = {{"a", "m, k", .role = OP_DATA}, {"x", "k", .role = OP_WEIGHT}},
    .outputs = {{"y", .shape = "m"}},
    .flops = "2 * m * k",
    PRODUCT_TOLERANCES,
    .terms = "k",
    .patterns = PRODUCT_PATTERNS,
    .advisory_patterns = EXTREME_PATTERNS,
    .edge_cases = "m = 7, k = 588; m = 8, k = 4096, pattern = positive;"
                  "m = 64, k = 4096, pattern = normal; m = 131, k = 1027, pattern = exact",
    .example = "m = 512, k = 768",
    .adjust_input = adjust_input,
    .rows = "m",
    .compute = compute,
    .starter = {"global: m", "m * k < 2e9", MATVEC_STARTER},
    .synonyms = {{"matvec", "gemv mulmatvec matrixvector"}},
    .usual_args = {MATVEC_ARGS},
};
