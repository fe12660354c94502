/* An op with an optional output: the sum of each row, and its largest element. */
#include <tlbench/op.h>

enum { ROWS, COLS };
enum { SUM, LARGEST };

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    for (int64_t row = 0; row < end - first; row++) {
        double squares = 0;
        out[LARGEST].value[row] = -INFINITY;
        for (int64_t col = 0; col < op_int(c, COLS); col++) {
            double x = 0;
            op_read(c, 0, (first + row) * op_int(c, COLS) + col, 1, &x);
            out[SUM].value[row] += x;
            out[LARGEST].value[row] = fmax(out[LARGEST].value[row], x);
            squares += x * x;
        }
        out[SUM].scale[row] = sqrt(squares);
    }
}

OP_DEFINE(row_sums) = {
    .dtypes = "f32",
    .params = {{"rows", OP_SIZE}, {"cols", OP_SIZE}},
    .inputs = {{"x", "rows, cols"}},
    .outputs = {{"sum", "rows"}, {"largest", "rows", .optional = true}},
    .terms = "cols",
    .rows = "rows",
    .compute = compute,
};
