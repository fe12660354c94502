#include "reference/products.h"

#include <string.h>

enum { M, N, K, EXPERTS };
enum { X, W, OFFSETS };

static int64_t start_of(const op_case *c, int64_t expert) {
    return (int64_t)op_read_integer(c, OFFSETS, expert);
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    product_fit_input(c, stretch, op_int(c, K));
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t n = op_int(c, N), k = op_int(c, K);
    for (int64_t expert = 0, row = first; expert < op_int(c, EXPERTS) && row < end; expert++) {
        product p = {.a = {X, 0, k},
                     .b = {W, expert * n * k, k, .transposed = true},
                     .first = row,
                     .end = least(start_of(c, expert + 1), end),
                     .n = n,
                     .k = k};
        if (p.end <= row)
            continue;
        product_accumulate(c, &p, out->value + (row - first) * n, out->scale + (row - first) * n);
        row = p.end;
    }
    product_take_roots(out->scale, (end - first) * n);
}

/* The weights of an expert without rows. */
static void mark_unused(const op_case *c, int input, bool *unused) {
    int64_t size = op_int(c, N) * op_int(c, K);
    for (int64_t expert = 0; input == W && expert < op_int(c, EXPERTS); expert++)
        if (start_of(c, expert) == start_of(c, expert + 1))
            memset(unused + expert * size, true, (size_t)size);
}

static const char GROUPED_MATMUL_STARTER[] =
    "int i = global_id(0);\n"
    "if (i >= m * n)\n"
    "    return;\n"
    "int row = i / n, col = i % n, expert = 0;\n"
    "while (offsets[expert + 1] <= row)\n"
    "    expert++;\n"
    "float total = 0.0f;\n"
    "for (int j = 0; j < k; j++)\n"
    "    total += x[row * k + j] * w[(expert * n + col) * k + j];\n"
    "y[i] = total;\n";

OP_DEFINE(grouped_matmul) = {
    .name = "grouped_matmul",
    .summary = "y = x w[e]^T, for the rows of each expert e",
    .dtypes = FLOAT_DTYPES,
    .params = {{"m", OP_SIZE, .model_sizes = "256, 4096"},
               {"n", OP_SIZE, .model_sizes = "768, 2880, 4096, 14336"},
               {"k", OP_SIZE, .model_sizes = "768, 2880, 7168, 14336"},
               {"experts", OP_SIZE, .model_sizes = "8, 128, 256"}},
    .require = "experts >= 1",
    .inputs = {{"x", "m, k", .role = OP_DATA},
               {"w", "experts, n, k", .role = OP_WEIGHT},
               {"offsets", "experts + 1", .dtype = "i32", .structure = "offsets(m)"}},
    .outputs = {{"y", .shape = "m, n"}},
    .flops = "2 * m * n * k",
    PRODUCT_TOLERANCES,
    .terms = "k",
    .patterns = PRODUCT_PATTERNS,
    .advisory_patterns = EXTREME_PATTERNS,
    .edge_cases = "m = 3, n = 9, k = 17, experts = 40; m = 70, n = 33, k = 19, experts = 8;"
                  "m = 700, n = 67, k = 37, experts = 5, pattern = exact;"
                  "m = 600, n = 8, k = 16, experts = 300, pattern = exact;"
                  "m = 512, n = 128, k = 64, experts = 4, pattern = normal;"
                  "m = 5, n = 4, k = 4096, experts = 3, pattern = positive",
    .example = "m = 256, n = 192, k = 128, experts = 8",
    .adjust_input = adjust_input,
    .rows = "m",
    .compute = compute,
    .unused = mark_unused,
    .starter = {"global: m * n", "m * k + experts * n * k + m * n < 2e9", GROUPED_MATMUL_STARTER},
    .synonyms = {{"grouped_matmul", "groupedgemm groupgemm groupedmm moegemm"},
                 {"x", "a"},
                 {"w", "b"},
                 {"y", "c"},
                 {"offsets", "offs expertoffsets indptr segindptr"},
                 {"experts", "numexperts numgroups"}},
};
