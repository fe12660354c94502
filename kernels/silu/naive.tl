/* tlbench
op: silu
dtype: [f32, f16, bf16]
args: x, y, n
groups: min(cdiv(n, 256), max_groups)
local: 256
*/
/* One thread for each element. */
#include "../shared/activations.inc"
#include "../shared/grid.inc"

kernel void silu(in T x[], out T y[], int n) {
    GRID_LOOP(i, n)
        store(y, i, silu_of(load(x, i)));
}
