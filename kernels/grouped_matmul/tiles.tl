/* tlbench
op: grouped_matmul
dtype: [f16, bf16]
entry: multiply_groups
args: x, w, offsets, y, m, n, k, experts
groups: min((m / ROWS + experts) * cdiv(n, COLS), max_groups)
local: WG
define:
  A_ALONG_K: 1
  B_ALONG_K: 1
  ALIGNED: k % 8 == 0
  ROWS: "m <= 16 * experts ? 32 : m <= 128 * experts ? 64 : 128"
  COLS: "ROWS == 32 ? 64 : 128"
  DEPTH: "ROWS == 32 ? 128 : 64"
  DOWN: 2
  ACROSS: "ROWS == 128 ? 4 : 2"
  WG: 32 * DOWN * ACROSS
  WHOLE_VECTORS: n % 4 == 0
let:
  ANYWHERE: 0 # -D ANYWHERE=1 also checks it where tiles are plain arithmetic
require:
  - has_matrix_units || ANYWHERE
  - k <= 65536 # matrix units truncate, which shows in longer sums
align: 16
*/
/* The product on tiles, for all experts in one grid. */
#include "../shared/tile_product.inc"
#include "slots.inc"

#define FETCH_SLICES(depth) \
    FETCH(next_x, ROWS, DEPTH, x, top * k, 0, depth, m, k) \
    FETCH(next_w, COLS, DEPTH, w, expert * n * k, work.col, depth, n, k)

kernel void multiply_groups(in T x[], in T w[], in int offsets[], out T y[], int all_rows, int n,
                            int k, int experts) {
    shared piece slices[A_ROOM + B_ROOM];
    int slots = all_rows / ROWS + experts;
    for (int nth = group_id(0); nth < slots * cdiv(n, COLS); nth += group_count(0)) {
        cell block = in_bands(nth, slots, cdiv(n, COLS), 16);
        FIND_SLOT(block.row, ROWS, expert, top, m)
        if (m <= 0)
            continue;
        job work;
        work.row = 0, work.col = block.col * COLS;
        piece next_x[SHARE(ROWS, DEPTH)], next_w[SHARE(COLS, DEPTH)];
        FETCH_SLICES(0)

        sum_tile sums[TILES_DOWN][TILES_ACROSS];
        EACH_TILE(i, j) sums[i][j] = zero_tile();
        for (int depth = 0; depth < k; depth += DEPTH) {
            if (depth + DEPTH > k) {
                TRIM(next_x, ROWS, DEPTH, ROWS, k - depth)
                TRIM(next_w, COLS, DEPTH, COLS, k - depth)
            }
            barrier();
            STASH(next_x, ROWS, DEPTH, slices, 0)
            STASH(next_w, COLS, DEPTH, slices, A_ROOM)
            barrier();
            if (depth + DEPTH < k) {
                FETCH_SLICES(depth + DEPTH)
            }
            if (TEAM_ROW < m) {
                MULTIPLY_SLICES(sums, slices)
            }
        }
        STORE_SUMS(y, top * n, work, sums)
    }
}
