/* tlbench
op: mul
dtype: [f32, f16, bf16]
args: a, b, y, n
groups: min(cdiv(cdiv(n, 4), 256), max_groups)
local: 256
align: 16
*/
/* Four elements a thread keep more bytes in flight. */
#include "../common/grid.inc"
#include "../common/vectors.inc"

kernel void mul(in T a[], in T b[], out T y[], int n) {
    GRID_LOOP(quad, cdiv(n, 4)) {
        int i = 4 * quad;
        float4 a4 = LOAD_SOME(a, i, n - i, 0.0f);
        float4 b4 = LOAD_SOME(b, i, n - i, 0.0f);
        STORE_SOME(y, i, n - i, a4 * b4)
    }
}
