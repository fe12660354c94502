/* tlbench
op: silu_mul_backward
dtype: [f32, f16, bf16]
args: gate, up, dy, dgate, dup, n
groups: min(cdiv(n, 256), max_groups)
local: 256
*/
/* One thread for each element. */
#include "../shared/grid.inc"
#include "slope.inc"

kernel void silu_mul_backward(in T gate[], in T up[], in T dy[], out T dgate[], out T dup[], int n) {
    GRID_LOOP(i, n)
        DIFFERENTIATE_ONE(i)
}
