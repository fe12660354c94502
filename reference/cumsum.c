#include "reference/products.h"

enum { ROWS, COLS, EXCLUSIVE };

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    double bound = 2 * product_bound(c, op_int(c, COLS)); /* the terms are no products */
    if (c->pattern != PATTERN_EXACT)
        stretch_multiply(stretch, fitting_factor(c, bound));
}

/* The scale of an exclusive sum holds the element itself, which many kernels add and take off. */
static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t cols = op_int(c, COLS);
    op_read(c, 0, first * cols, (end - first) * cols, out->value);
    for (int64_t at = 0; at < (end - first) * cols; at += cols) {
        double total = 0, squares = 0;
        for (int64_t i = at; i < at + cols; i++) {
            double x = out->value[i];
            out->value[i] = op_int(c, EXCLUSIVE) ? total : total + x;
            total += x;
            squares += isfinite(x) ? x * x : 0;
            out->scale[i] = sqrt(squares);
        }
    }
}

static const char CUMSUM_STARTER[] = "int row = global_id(0);\n"
                                     "if (row >= rows)\n"
                                     "    return;\n"
                                     "float total = 0.0f;\n"
                                     "for (int i = row * cols; i < (row + 1) * cols; i++) {\n"
                                     "    total += x[i];\n"
                                     "    y[i] = total;\n"
                                     "}\n";

OP_DEFINE(cumsum) = {
    .name = "cumsum",
    .summary = "y[i] = x[0] + ... + x[i], along each row",
    .dtypes = FLOAT_DTYPES,
    .params = {{"rows", OP_SIZE, .model_sizes = "32, 1024"},
               {"cols", OP_SIZE, .model_sizes = "256, 4096, 32000, 128256"},
               {"exclusive", OP_OPTION, "0", .trials = "exclusive = 1"}},
    .require = "exclusive <= 1",
    .inputs = {{"x", "rows, cols", .role = OP_DATA}},
    .outputs = {{"y", .shape = "rows, cols"}},
    .flops = "rows * cols",
    PRODUCT_TOLERANCES,
    .terms = "cols",
    .patterns = PRODUCT_PATTERNS,
    .advisory_patterns = OP_PATTERN(INF) | OP_PATTERN(NAN),
    .edge_cases = "rows = 5, cols = 33, pattern = exact; rows = 3, cols = 1025, pattern = exact;"
                  "rows = 3, cols = 4099, pattern = positive;"
                  "rows = 4, cols = 2049, exclusive = 1, pattern = exact;"
                  "rows = 2, cols = 70001, pattern = exact;"
                  "rows = 1, cols = 1050001, pattern = exact",
    .example = "rows = 64, cols = 1000",
    .adjust_input = adjust_input,
    .rows = "rows",
    .compute = compute,
    .starter = {"global: rows", "rows * cols < 2e9", CUMSUM_STARTER},
    .synonyms = {{"cumsum", "prefixsum inclusivescan"}, {"cols", "n len length"}},
};
