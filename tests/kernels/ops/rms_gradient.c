/* The gradient of an RMS norm, with no scale and no terms. In a row of one, its two terms cancel.
 */
#include <stdlib.h>
#include <tlbench/op.h>

enum { ROWS, COLS };
enum { X, DY };

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *dx) {
    int64_t cols = op_int(c, COLS);
    double *x = op_alloc(2 * cols), *dy = x + cols;
    for (int64_t row = first; row < end; row++) {
        double squares = 0, products = 0;
        op_read(c, X, row * cols, cols, x);
        op_read(c, DY, row * cols, cols, dy);
        for (int64_t i = 0; i < cols; i++)
            squares += x[i] * x[i], products += x[i] * dy[i];
        double r = 1 / sqrt(squares / (double)cols + 1e-6);
        for (int64_t i = 0; i < cols; i++)
            dx->value[(row - first) * cols + i] =
                r * dy[i] - r * r * r * x[i] * products / (double)cols;
    }
    free(x);
}

OP_DEFINE(rms_gradient) = {
    .dtypes = "f32",
    .params = {{.name = "rows", .model_sizes = "8"}, {.name = "cols"}},
    .inputs = {{.name = "x", .shape = "rows, cols"},
               {.name = "dy", .shape = "rows, cols", .role = OP_WEIGHT}},
    .outputs = {{.name = "dx", .shape = "rows, cols"}},
    .advisory_patterns = OP_PATTERN(HUGE), /* the squares overflow f32 */
    .rows = "rows",
    .compute = compute,
};
