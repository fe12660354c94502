/* tlbench
op: cumsum
dtype: [f32, f16, bf16]
args: x, y, rows, cols, exclusive
groups: min(cdiv(rows, 32), max_groups)
local: 32
*/
/* One thread for each row. */
#include "../shared/grid.inc"

kernel void cumsum(in T x[], out T y[], int rows, int cols, int exclusive) {
    GRID_LOOP(row, rows) {
        float total = 0.0f;
        for (int i = row * cols; i < (row + 1) * cols; i++) {
            float next = total + load(x, i);
            store(y, i, exclusive != 0 ? total : next);
            total = next;
        }
    }
}
