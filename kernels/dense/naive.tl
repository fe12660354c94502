/* tlbench
op: dense
dtype: [f32, f16, bf16, f64]
args: x, w, bias, y, m, n, k
groups: min(cdiv(m * n, 256), max_groups)
local: 256
empty: m, n, k
*/
/* One thread for each output. */
#include "../shared/grid.inc"

kernel void dense(in T x[], in T w[], in T bias[], out T y[], int m, int n, int k) {
    GRID_LOOP(i, m * n) {
        int row = i / n, col = i % n;
        real total = 0.0f;
        for (int j = 0; j < k; j++)
            total += load(x, row * k + j) * load(w, col * k + j);
        store(y, i, total + load(bias, col));
    }
}
