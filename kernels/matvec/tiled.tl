/* tlbench
op: matvec
dtype: [f32, f16, bf16, f64]
args: a, x, y, m, k
groups: min(cdiv(m, ROWS), max_groups)
local: ROWS * LANES
define:
  ROWS: 8
  LANES: 32
  ALIGNED: k % 4 == 0
align: 32
*/
/* The rows of a group take each tile of x from shared memory, so that only a is streamed. */
#include "../shared/vectors.inc"

#define WG (ROWS * LANES)

kernel void matvec(in T a[], in T x[], out T y[], int m, int k) {
    shared real4 tile[WG];
    shared real partial[WG];
    int thread = local_id(0), lane = thread % LANES;
    for (int block = group_id(0); block < cdiv(m, ROWS); block += group_count(0)) {
        int row = block * ROWS + thread / LANES, row_start = min(row, m - 1) * k;
        real4 totals = splat(0.0f);
        for (int first = 0; first < k; first += 4 * WG) {
            tile[thread] = LOAD_SOME(x, first + 4 * thread, k - first - 4 * thread, 0.0f);
            barrier();
            unroll for (int i = 0; i < ROWS; i++) {
                int quad = i * LANES + lane, at = first + 4 * quad;
                totals += LOAD_SOME(a, row_start + at, k - at, 0.0f) * tile[quad];
            }
            barrier();
        }
        partial[thread] = sum_lanes(totals);
        barrier();
        if (lane == 0 && row < m) {
            real total = 0.0f;
            for (int i = 0; i < LANES; i++)
                total += partial[thread + i];
            store(y, row, total);
        }
    }
}
