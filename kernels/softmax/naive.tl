/* tlbench
op: softmax
dtype: [f32, f16, bf16]
args: x, y, rows, cols
groups: min(cdiv(rows, 32), max_groups)
local: 32
*/
/* One thread for each row, in three passes. */
#include "../shared/grid.inc"

kernel void softmax(in T x[], out T y[], int rows, int cols) {
    GRID_LOOP(row, rows) {
        int first = row * cols, end = first + cols;
        float top = -INFINITY, total = 0.0f;
        for (int i = first; i < end; i++)
            top = max(top, load(x, i));
        for (int i = first; i < end; i++)
            total += exp(load(x, i) - top);
        for (int i = first; i < end; i++)
            store(y, i, exp(load(x, i) - top) / total);
    }
}
