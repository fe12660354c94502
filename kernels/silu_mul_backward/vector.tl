/* tlbench
op: silu_mul_backward
dtype: [f32, f16, bf16]
args: gate, up, dy, dgate, dup, n
groups: min(cdiv(cdiv(n, 16 / dtype_size), 256), max_groups)
local: 256
align: 16
*/
/* Sixteen bytes a thread keep more of them in flight. */
#include "../shared/chunks.inc"
#include "../shared/grid.inc"
#include "slope.inc"

kernel void silu_mul_backward(in T gate[], in T up[], in T dy[], out T dgate[], out T dup[], int n) {
    GRID_LOOP(nth, cdiv(n, CHUNK)) {
        int i = CHUNK * nth;
        if (n - i >= CHUNK) {
            chunk gates = LOAD_CHUNK(gate, i), ups = LOAD_CHUNK(up, i), slopes = LOAD_CHUNK(dy, i);
            chunk for_gate = times(times(slopes, ups), MAP(silu_slope, gates));
            chunk for_up = times(slopes, MAP(silu_of, gates));
            STORE_CHUNK(dgate, i, for_gate);
            STORE_CHUNK(dup, i, for_up);
        } else {
            for (int last = i; last < n; last++)
                DIFFERENTIATE_ONE(last)
        }
    }
}
