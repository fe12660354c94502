/* tlbench
op: conv2d
dtype: [f16, bf16]
define:
  A_ALONG_K: 1
  B_ALONG_K: 1
  ALIGNED: channels % 8 == 0
  ROWS: "m <= 32 || scarcest ? 32 : min(m, filters) <= 64 || scarce ? 64 : 128"
  COLS: "scarcest ? 32 : max(ROWS, 64)"
  DEPTH: "ROWS == 32 && k > 64 ? 128 : ROWS == 128 && k < 512 ? 32 : 64"
  DOWN: 2
  ACROSS: "ROWS == 128 && DEPTH == 64 ? 4 : 2"
  WG: 32 * DOWN * ACROSS
  SPLIT: splits > 1
  WHOLE_VECTORS: filters % 4 == 0
let:
  # Whether blocks of 128, or even those of 64, would leave compute units idle though k were split.
  scarce: cdiv(m, 128) * cdiv(filters, 128) * cdiv(k, 1024) < compute_units
  scarcest: cdiv(m, 64) * cdiv(filters, 64) * cdiv(k, 512) < compute_units
  blocks: cdiv(m, ROWS) * cdiv(filters, COLS)
  fill: compute_units * 256 / WG
  span: DEPTH * cdiv(cdiv(k, DEPTH), max(1, min(fill / blocks, k / 512)))
  splits: cdiv(k, span)
  m: batch * out_h * out_w
  k: kh * kw * channels
  ANYWHERE: 0 # -D ANYWHERE=1 also checks it where tiles are plain arithmetic
require:
  - has_matrix_units || ANYWHERE
  - k <= 65536 # matrix units truncate, which shows in longer sums
scratch: {partial: "f32[SPLIT * splits * m * filters]"}
align: 16
launch:
  - entry: conv2d
    args: x, w, y, partial, batch, height, width, channels, filters, kh, kw, out_h, out_w,
      stride, stride_w, pad, pad_w, dilation, span
    groups: min(blocks * splits, max_groups)
    local: WG
  - entry: join_splits
    args: partial, y, m * filters, 1, splits
    groups: SPLIT * min(cdiv(cdiv(m * filters, 4), 128), max_groups)
    local: 128
*/
/* The product of [pixels, taps * channels] and the filters on tiles. The first matrix is gathered
 * slice by slice, and never stored. */
#include "../shared/tile_product.inc"
#include "places.inc"

#define PIECES SHARE(ROWS, DEPTH)
/* How many terms of a piece are sure to lie side by side in x. */
#define RUN (ALIGNED != 0 ? 8 : 1)

place pixel_at(int nth, int height, int width, int channels, int out_h, int out_w, int stride,
               int stride_w, int pad, int pad_w) {
    int row = nth / out_w % out_h * stride - pad, col = nth % out_w * stride_w - pad_w;
    return place_of(((nth / out_w / out_h * height + row) * width + col) * channels, row, col);
}

place way_to(int term, int width, int channels, int kh, int kw, int dilation) {
    int tap = term / channels, row = tap / kw * dilation, col = tap % kw * dilation;
    int index = (row * width + col) * channels + term % channels;
    return place_of(index, tap < kh * kw ? row : NOWHERE, col);
}

/* To spare a branch, the padding is read as the start of x. `seen` has a bit for each run of a piece
 * that is no padding. */
#define SEEN(i, run) ((seen[i] >> (run) & 1) != 0)
#define AT(i, run) (SEEN(i, run) ? pixels[i].index + ways[run].index : 0)
#if ALIGNED
#define GATHER(i) load_piece(x, AT(i, 0))
#define WITHOUT_PADDING(i) piece_or_zeros(SEEN(i, 0), next_x[i])
#else
float or_zero(bool exists, float value) { return exists ? value : 0.0f; }
#define ONE(i, run) or_zero(SEEN(i, run), load(x, AT(i, run)))
#define FOUR(i, run) float4(ONE(i, run), ONE(i, run + 1), ONE(i, run + 2), ONE(i, run + 3))
#define GATHER(i) pack_piece(FOUR(i, 0), FOUR(i, 4))
#define WITHOUT_PADDING(i) next_x[i]
#endif
#define FETCH_SLICES(depth) \
    { \
        place ways[8 / RUN]; \
        EACH(run, 8 / RUN) \
            ways[run] = way_to(depth + col_of_piece(0, DEPTH) + run, width, channels, kh, kw, \
                               dilation); \
        EACH(i, PIECES) { \
            seen[i] = 0; \
            EACH(run, 8 / RUN) seen[i] |= is_inside(pixels[i], ways[run], height, width) << run; \
            next_x[i] = GATHER(i); \
        } \
        FETCH(next_w, COLS, DEPTH, w, 0, work.col, depth, n, k) \
    }

kernel void conv2d(in T x[], in T w[], out T y[], out float partial[], int batch, int height,
                   int width, int channels, int filters, int kh, int kw, int out_h, int out_w,
                   int stride, int stride_w, int pad, int pad_w, int dilation, int span) {
    shared piece slices[A_ROOM + B_ROOM];
    int m = batch * out_h * out_w, n = filters, k = kh * kw * channels;
    for (int nth = group_id(0); nth < job_count(m, n, k, 1, span); nth += group_count(0)) {
        job work = job_of(nth, m, n, k, span);
        place pixels[PIECES];
        EACH(i, PIECES)
            pixels[i] = pixel_at(min(work.row + row_of_piece(i, DEPTH), m - 1), height, width,
                                 channels, out_h, out_w, stride, stride_w, pad, pad_w);
        int seen[PIECES];
        piece next_x[PIECES], next_w[SHARE(COLS, DEPTH)];
        FETCH_SLICES(work.first)

        sum_tile sums[TILES_DOWN][TILES_ACROSS];
        EACH_TILE(i, j) sums[i][j] = zero_tile();
        for (int depth = work.first; depth < work.end; depth += DEPTH) {
            EACH(i, PIECES) next_x[i] = WITHOUT_PADDING(i);
            if (depth + DEPTH > k) {
                TRIM(next_w, COLS, DEPTH, COLS, k - depth)
            }
            barrier();
            STASH(next_x, ROWS, DEPTH, slices, 0)
            STASH(next_w, COLS, DEPTH, slices, A_ROOM)
            barrier();
            if (depth + DEPTH < work.end)
                FETCH_SLICES(depth + DEPTH)
            MULTIPLY_SLICES(sums, slices)
        }

#if SPLIT
        STORE_SUMS(partial, work.split * m * n, work, sums)
#else
        STORE_SUMS(y, 0, work, sums)
#endif
    }
}
