/* tlbench
op: matvec
dtype: [f32, f16, bf16, f64]
args: a, x, y, m, k
groups: min(cdiv(m, 32), max_groups)
local: 32
empty: m, k
*/
/* One thread for each row. */
#include "../shared/grid.inc"

kernel void matvec(in T a[], in T x[], out T y[], int m, int k) {
    GRID_LOOP(row, m) {
        real total = 0.0f;
        for (int i = 0; i < k; i++)
            total += load(a, row * k + i) * load(x, i);
        store(y, row, total);
    }
}
