/* tlbench
op: transpose
dtype: [f32, f16, bf16]
args: x, y, rows, cols, batch
groups: min(cdiv(batch * rows * cols, 256), max_groups)
local: 256
*/
/* One thread for each output. */
#include "../shared/grid.inc"

kernel void transpose(in T x[], out T y[], int rows, int cols, int batch) {
    GRID_LOOP(i, batch * rows * cols) {
        int row = i % rows, col = i / rows % cols, matrix = i / rows / cols;
        store(y, i, load(x, (matrix * rows + row) * cols + col));
    }
}
