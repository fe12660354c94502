/* tlbench
op: grouped_matmul
dtype: [f32, f16, bf16]
args: x, w, offsets, y, m, n, k
groups: min(cdiv(m * n, 256), max_groups)
local: 256
*/
/* One thread for each output. */
#include "../shared/grid.inc"

kernel void grouped_matmul(in T x[], in T w[], in int offsets[], out T y[], int m, int n, int k) {
    GRID_LOOP(i, m * n) {
        int row = i / n, col = i % n, expert = 0;
        while (load(offsets, expert + 1) <= row)
            expert++;
        float total = 0.0f;
        for (int j = 0; j < k; j++)
            total += load(x, row * k + j) * load(w, (expert * n + col) * k + j);
        store(y, i, total);
    }
}
