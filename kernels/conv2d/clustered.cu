/* tlbench
op: conv2d
dtype: [f16, bf16]
entry: conv2d
args: x, w, y, batch, height, width, channels, filters, kh, kw, out_h, out_w,
  stride, stride_w, pad, pad_w, dilation
groups: blocks * SPLITS
local: 2 * ROWS
shared: STAGES * 128 * (ROWS + COLS) + 1024
define:
  ROWS: "m <= 64 || 8 * squares <= compute_units ? 64 : 128"
  COLS: "ROWS == 64 ? 64 : min(max(narrowest, 64), k <= 512 ? 128 : 256)"
  SPLITS: "max(1, min(wanted, ROWS == 64 ? min(k / 256, 8) : min(k / 512, 4)))"
  # Where two groups can share a multiprocessor, each hides the other's waits.
  LAG: "ROWS == 128 && COLS <= 128 && blocks > compute_units ? 0 : 1"
  STAGES: "LAG ? min(6, 1728 / (ROWS + COLS)) : 3"
let:
  m: batch * out_h * out_w
  k: kh * kw * channels
  down: cdiv(m, 128)
  squares: down * cdiv(filters, 128)
  # Clusters of over two groups cannot use an eighth of the multiprocessors, and those that take
  # over four of them even more.
  unsplit: "ROWS == 64 ? cdiv(cdiv(m, 64) * cdiv(filters, 64), 2) : squares"
  wanted: max(compute_units * 7 / 8 / unsplit, min(compute_units / unsplit, 2))
  at_once: "(SPLITS > 2 ? compute_units * 7 / 8 : compute_units) / SPLITS"
  # The narrowest blocks that need no more waves than the widest.
  waves: cdiv(down * cdiv(filters, 256), at_once)
  narrowest: 32 * cdiv(filters, 32 * max(waves * at_once / down, 1))
  blocks: cdiv(m, ROWS) * cdiv(filters, COLS)
require:
  - cuda_arch == 90 && cuda_version >= 12030 && channels % 8 == 0
  - k <= 65536 # matrix units truncate, which shows in longer sums
  - max(m, (batch * height + 2 * pad) * (width + 2 * pad_w) * channels) < 1 << 30
align: 16
*/
// The product of [pixels, taps * channels] and the filters on Hopper's tensor cores. The first matrix
// is gathered straight into their tiles, and never stored.
#include "../shared/cuda/clustered_gemm.inc"

struct geometry {
    int height, width, channels, kh, kw, out_h, out_w, stride, stride_w, pad, pad_w, dilation;
};

// What the output pixels from `first` on see of the image, a row for each.
struct patch_rows {
    typedef shared_tile<ROWS> tile;
    const half_bits *x;
    geometry g;
    int top[tile::SHARE], left[tile::SHARE], index[tile::SHARE]; // of each pixel's first tap

    INLINE patch_rows(const half_bits *image, geometry sizes, int first, int pixels) : x(image), g(sizes) {
        EACH(i, tile::SHARE) {
            unsigned pixel = min(first + tile::my_row(i), pixels - 1), line = pixel / g.out_w;
            top[i] = line % g.out_h * g.stride - g.pad;
            left[i] = pixel % g.out_w * g.stride_w - g.pad_w;
            index[i] = ((line / g.out_h * g.height + top[i]) * g.width + left[i]) * g.channels;
        }
    }
    INLINE void fill(tile to, int first_term) const {
        unsigned term = first_term + tile::my_col(), tap = term / g.channels;
        int down = tap / g.kw * g.dilation, right = tap % g.kw * g.dilation;
        int way = (down * g.width + right) * g.channels + term % g.channels;
        to.fill([&](int i) {
            bool seen = tap < g.kh * g.kw && unsigned(top[i] + down) < g.height && unsigned(left[i] + right) < g.width;
            return source_piece{x + (seen ? index[i] + way : 0), seen};
        });
    }
};

CLUSTERED conv2d(const half_bits *x, const half_bits *w, half_bits *y, int batch, int height, int width,
                 int channels, int filters, int kh, int kw, int out_h, int out_w, int stride, int stride_w,
                 int pad, int pad_w, int dilation) {
    geometry g = {height, width, channels, kh, kw, out_h, out_w, stride, stride_w, pad, pad_w, dilation};
    int pixels = batch * out_h * out_w, terms = kh * kw * channels;
    block at(pixels, filters);
    sum_tile<COLS> sums = {};
    sum_own_terms(sums, patch_rows(x, g, at.row, pixels), matrix_rows<COLS>(w, at.col, filters, terms), terms);
    join_and_store(sums, at, nullptr, y, pixels, filters);
}
