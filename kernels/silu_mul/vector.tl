/* tlbench
op: silu_mul
dtype: [f32, f16, bf16]
args: gate, up, y, n
groups: min(cdiv(cdiv(n, 4), 256), max_groups)
local: 256
align: 16
*/
/* Four elements a thread keep more bytes in flight. */
#include "../common/activations.inc"
#include "../common/grid.inc"
#include "../common/vectors.inc"

kernel void silu_mul(in T gate[], in T up[], out T y[], int n) {
    GRID_LOOP(quad, cdiv(n, 4)) {
        int i = 4 * quad;
        float4 gate4 = LOAD_SOME(gate, i, n - i, 0.0f);
        float4 up4 = LOAD_SOME(up, i, n - i, 0.0f);
        STORE_SOME(y, i, n - i, MAP4(silu_of, gate4) * up4)
    }
}
