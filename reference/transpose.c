#include "reference/rounding.h"

enum { ROWS, COLS, BATCH };

/* A row of the output is a column of one matrix. A band of them is read in runs. */
static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    enum { BAND = 64 };
    int64_t rows = op_int(c, ROWS), cols = op_int(c, COLS);
    double run[BAND];
    for (int64_t line = first; line < end;) {
        int64_t col = line % cols, width = least(BAND, least(end - line, cols - col));
        for (int64_t row = 0; row < rows; row++) {
            op_read(c, 0, (line / cols * rows + row) * cols + col, width, run);
            for (int64_t i = 0; i < width; i++)
                out->value[(line - first + i) * rows + row] = run[i];
        }
        line += width;
    }
}

static const char TRANSPOSE_STARTER[] = "int i = global_id(0);\n"
                                        "if (i >= rows * cols)\n"
                                        "    return;\n"
                                        "int row = i % rows, col = i / rows;\n"
                                        "y[i] = x[row * cols + col];\n";

OP_DEFINE(transpose) = {
    .name = "transpose",
    .summary = "y[j, i] = x[i, j], batched",
    .dtypes = FLOAT_DTYPES,
    .params = {{"rows", OP_SIZE, .model_sizes = "128, 4096, 14336"},
               {"cols", OP_SIZE, .model_sizes = "128, 4096, 14336"},
               {"batch", OP_OPTION, "1", .trials = "batch = 2; batch = 3"}},
    .require = "batch >= 1",
    .inputs = {{"x", "batch, rows, cols", .role = OP_DATA}},
    .outputs = {{"y", .shape = "batch, cols, rows"}},
    .flops = "0",
    .tolerance = {0.9999, 0},
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(OUTLIERS) | OP_PATTERN(HUGE),
    .advisory_patterns = OP_PATTERN(INF) | OP_PATTERN(NAN),
    .edge_cases = "rows = 33, cols = 65; rows = 96, cols = 32; rows = 64, cols = 64;"
                  "rows = 131, cols = 37, batch = 3; rows = 17, cols = 9, pattern = huge;"
                  "rows = 2, cols = 3, batch = 65537",
    .example = "rows = 192, cols = 320",
    .rows = "batch * cols",
    .compute = compute,
    .starter = {"global: rows * cols", "rows * cols < 2e9", TRANSPOSE_STARTER},
    .synonyms = {{"x", "idata"}, {"y", "odata"}, {"rows", "height m"}, {"cols", "width n"}},
};
