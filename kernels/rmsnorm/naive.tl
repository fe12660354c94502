/* tlbench
op: rmsnorm
dtype: [f32, f16, bf16]
args: x, w, y, rows, cols, eps
groups: min(cdiv(rows, 32), max_groups)
local: 32
*/
/* One thread for each row. */
#include "../shared/grid.inc"

kernel void rmsnorm(in T x[], in T w[], out T y[], int rows, int cols, float eps) {
    GRID_LOOP(row, rows) {
        int first = row * cols;
        float squares = 0.0f;
        for (int i = 0; i < cols; i++)
            squares += load(x, first + i) * load(x, first + i);
        float scale = rsqrt(squares / float(cols) + eps);
        for (int i = 0; i < cols; i++)
            store(y, first + i, load(x, first + i) * scale * load(w, i));
    }
}
