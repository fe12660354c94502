/* tlbench
op: silu_mul
dtype: [f32, f16, bf16]
args: gate, up, y, n
groups: min(cdiv(cdiv(n, 16 / dtype_size), 256), max_groups)
local: 256
align: 16
*/
/* Sixteen bytes a thread keep more of them in flight. */
#include "../shared/activations.inc"
#include "../shared/chunks.inc"
#include "../shared/grid.inc"

kernel void silu_mul(in T gate[], in T up[], out T y[], int n) {
    GRID_LOOP(nth, cdiv(n, CHUNK)) {
        int i = CHUNK * nth;
        if (n - i >= CHUNK) {
            chunk gates = LOAD_CHUNK(gate, i), ups = LOAD_CHUNK(up, i);
            STORE_CHUNK(y, i, times(MAP(silu_of, gates), ups));
        } else {
            for (int last = i; last < n; last++)
                store(y, last, silu_of(load(gate, last)) * load(up, last));
        }
    }
}
