/* tlbench
op: matvec
dtype: [f32, f16, bf16, f64]
args: a, x, y, m, k, lanes
groups: min(cdiv(m, WG / lanes), max_groups)
local: WG
define: {WG: 256}
let:
  lanes: min(pow2(cdiv(k, 16)), 64)
align: 32
*/
/* Up to 64 threads share a row, so its vector loads are coalesced. */
#include "../shared/vectors.inc"

#define ROWS m
#define STEPS cdiv(k, 4)
#define TERM(row, quad) \
    sum_lanes(LOAD_SOME(a, row * k + 4 * quad, k - 4 * quad, 0.0f) * \
              LOAD_SOME(x, 4 * quad, k - 4 * quad, 0.0f))
#define EMIT(row, total) store(y, row, total)

kernel void matvec(in T a[], in T x[], out T y[], int m, int k, int lanes) {
#include "../shared/row_dots.inc"
}
