/* tlbench
op: matmul_w4
dtype: [f16, bf16]
define:
  PACKING: packing
  A_ALONG_K: 1
  B_ALONG_K: packing != 2
  ALIGNED: 1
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
  - packing != 2 || n % 8 == 0
  - symmetric <= 1 # the stored zero points serve then too
scratch: {partial: "f32[SPLIT * splits * m * n]"}
align: 16
launch:
  - entry: multiply
    args: x, w, scales, zero_points, y, partial, m, n, k, group, zero_offset, span
    groups: min(blocks * splits, max_groups)
    local: WG
  - entry: join_splits
    args: partial, y, m * n, 1, splits
    groups: SPLIT * min(cdiv(cdiv(m * n, 4), 128), max_groups)
    local: 128
*/
/* The product on tiles. Each word of weights becomes a piece of the dtype on its way to shared
 * memory: eight terms of a column, or in AWQ's packing a term of eight columns. */
#include "../shared/narrow_codes.inc"
#include "../shared/tile_product.inc"
#include "packing.inc"

struct packed_weights {
    uint codes, zeros;
#if PACKING == AWQ
    piece factors;
#else
    float factor;
#endif
};

#if PACKING == AWQ
#define COL_OF(i) min(work.col + col_of_piece(i, COLS), n - 8)
#define TERM_OF(i) row_of_piece(i, COLS)
#define FETCH_SCALES(held, col, nth) held.factors = load_piece(scales, nth * n + col)
float4 four_columns(uint word, float offset) {
    return float4(field_at(word, 15u, 0, offset), field_at(word >> 16, 15u, 0, offset),
                  field_at(word, 15u, 4, offset), field_at(word >> 16, 15u, 4, offset));
}
piece widened(packed_weights p, int col, int offset) {
    float4 low = four_columns(p.codes, float(offset)) - four_columns(p.zeros, 0.0f);
    float4 high = four_columns(p.codes >> 8, float(offset)) - four_columns(p.zeros >> 8, 0.0f);
    return pack_piece(low * unpack_low(p.factors), high * unpack_high(p.factors));
}
#else
#define COL_OF(i) min(work.col + row_of_piece(i, DEPTH), n - 1)
#define TERM_OF(i) col_of_piece(i, DEPTH)
#define FETCH_SCALES(held, col, nth) held.factor = SCALE(col, nth)
piece widened(packed_weights p, int col, int offset) {
    float zero_point = zero_point_in(p.zeros, col, offset);
    return pack_piece(low_nibbles(p.codes, zero_point) * p.factor,
                      low_nibbles(p.codes >> 16, zero_point) * p.factor);
}
#endif

#define WORDS SHARE(B_ROWS, B_COLS)
#define FETCH_SLICES(depth) \
    FETCH(next_x, ROWS, DEPTH, x, 0, work.row, depth, m, k) \
    EACH(i, WORDS) { \
        int col = COL_OF(i), term = min(depth + TERM_OF(i), k - 1), nth = term / group; \
        next_w[i].codes = WORD(col, term); \
        next_w[i].zeros = ZERO_WORD(col, nth); \
        FETCH_SCALES(next_w[i], col, nth); \
    }

kernel void multiply(in T x[], in int w[], in T scales[], in int zero_points[], out T y[],
                     out float partial[], int m, int n, int k, int group, int zero_offset, int span) {
    shared piece slices[A_ROOM + B_ROOM];
    for (int turn = group_id(0); turn < job_count(m, n, k, 1, span); turn += group_count(0)) {
        job work = job_of(turn, m, n, k, span);
        piece next_x[SHARE(ROWS, DEPTH)], weights[WORDS];
        packed_weights next_w[WORDS];
        FETCH_SLICES(work.first)
        sum_tile sums[TILES_DOWN][TILES_ACROSS];
        EACH_TILE(i, j) sums[i][j] = zero_tile();

        for (int depth = work.first; depth < work.end; depth += DEPTH) {
            EACH(i, WORDS) weights[i] = widened(next_w[i], COL_OF(i), zero_offset);
            if (depth + DEPTH > k) { /* the weights there repeat others, so they are finite */
                TRIM(next_x, ROWS, DEPTH, ROWS, k - depth)
            }
            barrier();
            STASH(next_x, ROWS, DEPTH, slices, 0)
            STASH(weights, B_ROWS, B_COLS, slices, A_ROOM)
            barrier();
            if (depth + DEPTH < work.end) {
                FETCH_SLICES(depth + DEPTH)
            }
            MULTIPLY_SLICES(sums, slices)
        }

#if SPLIT
        STORE_SUMS(partial, work.split * m * n, work, sums)
#else
        STORE_SUMS(y, 0, work, sums)
#endif
    }
}
