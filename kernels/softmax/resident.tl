/* tlbench
op: softmax
dtype: [f32, f16, bf16]
args: x, y, rows, cols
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
/* The row stays in registers, so it is read once and each exponential is taken once. Short rows
 * share a group. */
#include "../shared/resident.inc"
#include "weights.inc"

kernel void softmax(in T x[], out T y[], int rows, int cols) {
    for (int block = group_id(0); block < cdiv(rows, WG / TEAM); block += group_count(0)) {
        int first = min(row_in(block), rows - 1) * cols;
        chunk held[HELD];
        float top = -INFINITY, total = 0.0f;
        EACH_HELD(held[i] = LOAD_IN_ROW(x, first, column_of(i, first), cols, -INFINITY))
        EACH_HELD(top = max(top, max_of(held[i])))
        top = team_max(top, TEAM);
        EACH_HELD(held[i] = weights_of(held[i], top))
        EACH_HELD(total += sum_of(held[i]))
        float scale = 1.0f / team_sum(total, TEAM);
        if (row_in(block) < rows) {
            EACH_HELD(STORE_IN_ROW(y, first, column_of(i, first), cols, scaled(held[i], scale)))
        }
    }
}
