/* tlbench
op: mul
dtype: [f32, f16, bf16]
args: a, b, y, n
groups: min(cdiv(cdiv(n, 16 / dtype_size), 256), max_groups)
local: 256
align: 16
*/
/* Sixteen bytes a thread keep more of them in flight. */
#include "../shared/chunks.inc"
#include "../shared/grid.inc"

kernel void mul(in T a[], in T b[], out T y[], int n) {
    GRID_LOOP(nth, cdiv(n, CHUNK)) {
        int i = CHUNK * nth;
        if (n - i >= CHUNK) {
            STORE_CHUNK(y, i, times(LOAD_CHUNK(a, i), LOAD_CHUNK(b, i)));
        } else {
            for (int last = i; last < n; last++)
                store(y, last, load(a, last) * load(b, last));
        }
    }
}
