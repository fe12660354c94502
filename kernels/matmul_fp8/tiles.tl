/* tlbench
op: matmul_fp8
dtype: [f16, bf16]
define:
  A_ALONG_K: 1
  B_ALONG_K: 1
  BLOCKED: group_k < k
  DEPTH: "ROWS == 32 ? 128 : 64"
  ROWS: "m <= 32 ? 32 : min(m, n) <= 64 || scarce ? 64 : 128"
  COLS: max(ROWS, 64)
  DOWN: 2
  ACROSS: "ROWS == 128 ? 4 : 2"
  WG: 32 * DOWN * ACROSS
  SPLIT: splits > 1
  WHOLE_VECTORS: n % 4 == 0
let:
  # Whether blocks of 128 would leave compute units idle though k were split.
  scarce: cdiv(m, 128) * cdiv(n, 128) * cdiv(k, 1024) < compute_units
  blocks: cdiv(m, ROWS) * cdiv(n, COLS)
  fill: "compute_units * (ROWS == 32 ? 1024 : 256) / WG"
  span: DEPTH * cdiv(cdiv(k, DEPTH), max(1, min(fill / blocks, k / 512)))
  splits: cdiv(k, span)
  ANYWHERE: 0 # -D ANYWHERE=1 also checks it where tiles are plain arithmetic
require:
  - has_matrix_units || ANYWHERE
  - k <= 65536 # matrix units truncate, which shows in longer sums
  - k % 16 == 0
  - group_k >= k || group_k % 128 == 0
  - group_k >= k || group_n % 128 == 0
scratch: {partial: "f32[SPLIT * splits * m * n]"}
align: 16
launch:
  - entry: multiply
    args: a, b, a_scales, b_scales, c, partial, m, n, k, group_m, group_n, group_k, span
    groups: min(blocks * splits, max_groups)
    local: WG
  - entry: join_splits
    args: partial, c, m * n, 1, splits
    groups: SPLIT * min(cdiv(cdiv(m * n, 4), 128), max_groups)
    local: 128
*/
/* The product on tiles. The codes are exact in either half type, so they are widened on their way to
 * shared memory, and the sums of each group of terms are scaled in f32. */
#include "../shared/narrow_codes.inc"
#include "../shared/tile_product.inc"
#include "scales.inc"

/* A thread carries runs of 16 terms, all from one place in their lines. */
#define RUNS(lines) ((lines) * DEPTH / 16 / WG)
#define RUN_LINE(i) ((local_id(0) + i * WG) / (DEPTH / 16))
#define RUN_TERM (local_id(0) % (DEPTH / 16) * 16)
#define FETCH_RUNS(held, size, codes, top, lines, depth) \
    EACH(i, RUNS(size)) \
        held[i] = load_words(codes, min(top + RUN_LINE(i), lines - 1) * k + min(depth + RUN_TERM, k - 16));
#define FETCH_SLICES(depth) \
    FETCH_RUNS(next_a, ROWS, a, work.row, m, depth) \
    FETCH_RUNS(next_b, COLS, b, work.col, n, depth)
#define STASH_RUNS(held, size, first) \
    EACH(i, RUNS(size)) { \
        piece run = piece_or_zeros(depth + RUN_TERM < k, held[i]); \
        int at = first + corner(RUN_LINE(i), RUN_TERM, DEPTH); \
        slices[at] = pack_piece(e4m3_bytes(run.x), e4m3_bytes(run.y)); \
        slices[at + 1] = pack_piece(e4m3_bytes(run.z), e4m3_bytes(run.w)); \
    }
#define ROW_SCALE(i, r, nth) \
    (E4M3_FACTOR * E4M3_FACTOR * A_SCALE(work.row + TEAM_ROW + 16 * i + tile_row(r), nth))

kernel void multiply(in f8e4m3 a[], in f8e4m3 b[], in float a_scales[], in float b_scales[], out T c[],
                     out float partial[], int m, int n, int k, int group_m, int group_n, int group_k,
                     int span) {
    shared piece slices[A_ROOM + B_ROOM];
    for (int nth = group_id(0); nth < job_count(m, n, k, 1, span); nth += group_count(0)) {
        job work = job_of(nth, m, n, k, span);
        piece next_a[RUNS(ROWS)], next_b[RUNS(COLS)];
        FETCH_SLICES(work.first)
        sum_tile sums[TILES_DOWN][TILES_ACROSS], totals[TILES_DOWN][TILES_ACROSS];
        EACH_TILE(i, j) sums[i][j] = zero_tile(), totals[i][j] = zero_tile();

        for (int depth = work.first; depth < work.end; depth += DEPTH) {
            barrier();
            STASH_RUNS(next_a, ROWS, 0)
            STASH_RUNS(next_b, COLS, A_ROOM)
            barrier();
            if (depth + DEPTH < work.end) {
                FETCH_SLICES(depth + DEPTH)
            }
            MULTIPLY_SLICES(sums, slices)
#if BLOCKED /* and so all columns of the block share their scale */
            if ((depth + DEPTH) % group_k == 0 || depth + DEPTH >= work.end) {
                float b_scale = B_SCALE(work.col, depth / group_k);
                EACH(i, TILES_DOWN) EACH(r, TILE_ROWS) {
                    float scale = ROW_SCALE(i, r, depth / group_k) * b_scale;
                    EACH(j, TILES_ACROSS) EACH(col, TILE_COLS)
                        tile_at(totals[i][j], r, col) += tile_at(sums[i][j], r, col) * scale;
                }
                EACH_TILE(i, j) sums[i][j] = zero_tile();
            }
#endif
        }

#if !BLOCKED
        EACH(j, TILES_ACROSS) EACH(col, TILE_COLS) {
            float b_scale = B_SCALE(work.col + TEAM_COL + 16 * j + tile_col(col), 0);
            EACH(i, TILES_DOWN) EACH(r, TILE_ROWS)
                tile_at(totals[i][j], r, col) = tile_at(sums[i][j], r, col) * ROW_SCALE(i, r, 0) * b_scale;
        }
#endif
#if SPLIT
        STORE_SUMS(partial, work.split * m * n, work, totals)
#else
        STORE_SUMS(c, 0, work, totals)
#endif
    }
}
