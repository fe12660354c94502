/* tlbench
op: gelu
dtype: [f32, f16, bf16]
args: x, y, n
groups: min(cdiv(cdiv(n, 16 / dtype_size), 256), max_groups)
local: 256
align: 16
*/
/* Sixteen bytes a thread keep more of them in flight. */
#include "../shared/activations.inc"
#include "../shared/chunks.inc"
#include "../shared/grid.inc"

kernel void gelu(in T x[], out T y[], int n) {
    GRID_LOOP(nth, cdiv(n, CHUNK)) {
        int i = CHUNK * nth;
        if (n - i >= CHUNK) {
            chunk given = LOAD_CHUNK(x, i);
            STORE_CHUNK(y, i, MAP(gelu_of, given));
        } else {
            for (int last = i; last < n; last++)
                store(y, last, gelu_of(load(x, last)));
        }
    }
}
