/* tlbench
op: matmul_w4
dtype: [f32, f16, bf16]
args: x, w, scales, zero_points, g_idx, y, m, n, k, group, zero_offset, act_order
groups: min(cdiv(m * n, 256), max_groups)
local: 256
define: {PACKING: packing}
require: symmetric <= 1 # the stored zero points serve then too
*/
/* One thread for each output. */
#include "../shared/grid.inc"
#include "packing.inc"

kernel void multiply(in T x[], in int w[], in T scales[], in int zero_points[], in int g_idx[],
                     out T y[], int m, int n, int k, int group, int zero_offset, int act_order) {
    GRID_LOOP(i, m * n) {
        int row = i / n, col = i % n;
        float total = 0.0f;
        for (int j = 0; j < k; j++) {
            int nth = act_order != 0 ? load(g_idx, j) : j / group;
            total += load(x, row * k + j) * (CODE(col, j) - ZERO_POINT(col, nth)) * SCALE(col, nth);
        }
        store(y, i, total);
    }
}
