/* tlbench
op: gelu
dtype: [f32, f16, bf16]
args: x, y, n
groups: min(cdiv(n, 256), max_groups)
local: 256
*/
/* One thread for each element. */
#include "../shared/activations.inc"
#include "../shared/grid.inc"

kernel void gelu(in T x[], out T y[], int n) {
    GRID_LOOP(i, n)
        store(y, i, gelu_of(load(x, i)));
}
