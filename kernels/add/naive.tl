/* tlbench
op: add
dtype: [f32, f16, bf16]
args: a, b, y, n
groups: min(cdiv(n, 256), max_groups)
local: 256
empty: n
*/
/* One thread for each element. */
#include "../shared/grid.inc"

kernel void add(in T a[], in T b[], out T y[], int n) {
    GRID_LOOP(i, n)
        store(y, i, load(a, i) + load(b, i));
}
