/* tlbench
op: sum_squares
dtype: [f32, f16, bf16, f64]
let:
  blocks: min(cdiv(n, 4096), 4096)
scratch: {partial: "real[blocks]"}
align: 32
launch:
  - entry: sum_strided
    args: x, partial, n
    groups: blocks
    local: 256
  - entry: group_total
    args: partial, y, blocks
    groups: 1
    local: 256
*/
/* Neighbouring threads read neighbouring vectors, and groups reduce in both passes. */
#include "../shared/grid.inc"
#include "../shared/totals.inc"
#include "../shared/vectors.inc"

kernel void sum_strided(in T x[], out real partial[], int n) {
    real4 totals = splat(0.0f);
    GRID_LOOP(quad, cdiv(n, 4)) {
        real4 v = LOAD_SOME(x, 4 * quad, n - 4 * quad, 0.0f);
        totals += v * v;
    }
    real total = group_sum(sum_lanes(totals));
    if (local_id(0) == 0)
        store(partial, group_id(0), total);
}
