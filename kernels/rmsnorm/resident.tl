/* tlbench
op: rmsnorm
dtype: [f32, f16, bf16]
args: x, w, y, rows, cols, eps
groups: min(cdiv(rows, WG / TEAM), max_groups)
local: WG
define:
  ALIGNED: cols * dtype_size % 16 == 0
  TEAM: "threads <= 32 ? max(pow2(threads), min(pow2(chunks), 8)) : 64 * cdiv(threads, 64)"
  HELD: cdiv(chunks, TEAM)
  WG: "TEAM <= 32 ? 128 : TEAM"
let:
  chunks: "cdiv(cols * dtype_size, 16) + (ALIGNED ? 0 : 1)"
  # Few rows are done sooner by more threads.
  share: "min(4, max(cdiv(rows * chunks, 512 * compute_units), cdiv(chunks, min(512, max_local))))"
  threads: cdiv(chunks, share)
require: WG <= max_local
align: 16
*/
/* The row stays in registers, so it is read once. Short rows share a group. */
#include "../shared/resident.inc"

#define WEIGHTED(i) times(held[i], LOAD_IN_ROW(w, 0, column_of(i, first), cols, 0.0f))

kernel void rmsnorm(in T x[], in T w[], out T y[], int rows, int cols, float eps) {
    for (int block = group_id(0); block < cdiv(rows, WG / TEAM); block += group_count(0)) {
        int first = min(row_in(block), rows - 1) * cols;
        chunk held[HELD];
        float squares = 0.0f;
        EACH_HELD(held[i] = LOAD_IN_ROW(x, first, column_of(i, first), cols, 0.0f))
        EACH_HELD(squares += sum_of(times(held[i], held[i])))
#if ALIGNED /* the weights are read while the sum is made; ragged rows lack the registers for that */
        EACH_HELD(held[i] = WEIGHTED(i))
#define RESULT(i) scaled(held[i], scale)
#else
#define RESULT(i) scaled(WEIGHTED(i), scale)
#endif
        float scale = rsqrt(team_sum(squares, TEAM) / float(cols) + eps);
        if (row_in(block) < rows) {
            EACH_HELD(STORE_IN_ROW(y, first, column_of(i, first), cols, RESULT(i)))
        }
    }
}
