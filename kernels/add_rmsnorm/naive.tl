/* tlbench
op: add_rmsnorm
dtype: [f32, f16, bf16]
args: x, w, residual, y, total, rows, cols, eps, weight_offset
groups: min(cdiv(rows, 32), max_groups)
local: 32
*/
/* One thread for each row. */
#include "../shared/grid.inc"

kernel void add_rmsnorm(in T x[], in T w[], in T residual[], out T y[], out T total[], int rows,
                        int cols, float eps, float weight_offset) {
    GRID_LOOP(row, rows) {
        int first = row * cols;
        float squares = 0.0f;
        for (int i = first; i < first + cols; i++) {
            float sum = load(x, i) + load(residual, i);
            squares += sum * sum;
        }
        float scale = rsqrt(squares / float(cols) + eps);
        for (int i = first; i < first + cols; i++) {
            float sum = load(x, i) + load(residual, i);
            store(total, i, sum);
            store(y, i, sum * scale * (load(w, i - first) + weight_offset));
        }
    }
}
