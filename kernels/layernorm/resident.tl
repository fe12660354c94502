/* tlbench
op: layernorm
dtype: [f32, f16, bf16]
args: x, w, bias, y, rows, cols, eps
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

#define OF_ROW(b) LOAD_IN_ROW(b, 0, column_of(i, first), cols, 0.0f)

/* 1 in the columns that the row has, and 0 in the others. */
chunk presence(int col, int cols) {
#if ALIGNED
    return all_of(col < cols ? 1.0f : 0.0f);
#else
#define HAS(i) (uint(col + i) < uint(cols) ? 1.0f : 0.0f)
    return chunk_of(float4(HAS(0), HAS(1), HAS(2), HAS(3)), float4(HAS(4), HAS(5), HAS(6), HAS(7)));
#endif
}

kernel void layernorm(in T x[], in T w[], in T bias[], out T y[], int rows, int cols, float eps) {
    for (int block = group_id(0); block < cdiv(rows, WG / TEAM); block += group_count(0)) {
        int first = min(row_in(block), rows - 1) * cols;
        chunk held[HELD];
        float total = 0.0f, squares = 0.0f;
        EACH_HELD(held[i] = LOAD_IN_ROW(x, first, column_of(i, first), cols, 0.0f))
        EACH_HELD(total += sum_of(held[i]))
        float mean = team_sum(total, TEAM) / float(cols);
        EACH_HELD(held[i] = plus(held[i], scaled(presence(column_of(i, first), cols), -mean)))
        EACH_HELD(squares += sum_of(times(held[i], held[i])))
        float scale = rsqrt(team_sum(squares, TEAM) / float(cols) + eps);
        EACH_HELD(held[i] = plus(times(scaled(held[i], scale), OF_ROW(w)), OF_ROW(bias)))
        if (row_in(block) < rows) {
            EACH_HELD(STORE_IN_ROW(y, first, column_of(i, first), cols, held[i]))
        }
    }
}
