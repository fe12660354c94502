/* tlbench
op: layernorm
dtype: [f32, f16, bf16]
args: x, w, bias, y, rows, cols, eps
groups: min(cdiv(rows, 32), max_groups)
local: 32
*/
/* One thread for each row, in three passes. */
#include "../shared/grid.inc"

kernel void layernorm(in T x[], in T w[], in T bias[], out T y[], int rows, int cols, float eps) {
    GRID_LOOP(row, rows) {
        int first = row * cols;
        float total = 0.0f, squares = 0.0f;
        for (int i = 0; i < cols; i++)
            total += load(x, first + i);
        float mean = total / float(cols);
        for (int i = 0; i < cols; i++)
            squares += (load(x, first + i) - mean) * (load(x, first + i) - mean);
        float scale = rsqrt(squares / float(cols) + eps);
        for (int i = 0; i < cols; i++)
            store(y, first + i, (load(x, first + i) - mean) * scale * load(w, i) + load(bias, i));
    }
}
