/* tlbench
op: gelu
dtype: [f32, f16, bf16]
args: x, y, n
groups: min(cdiv(cdiv(n, 4), 256), max_groups)
local: 256
align: 16
*/
/* Four elements a thread keep more bytes in flight. */
#include "../common/activations.inc"
#include "../common/grid.inc"
#include "../common/vectors.inc"

kernel void gelu(in T x[], out T y[], int n) {
    GRID_LOOP(quad, cdiv(n, 4)) {
        int i = 4 * quad;
        float4 x4 = LOAD_SOME(x, i, n - i, 0.0f);
        STORE_SOME(y, i, n - i, MAP4(gelu_of, x4))
    }
}
