/* tlbench
op: conv2d
dtype: [f16, bf16]
entry: conv2d
args:
  - tensor_map(x, box=[64, box_w * stride_w, box_h * stride, box_images], swizzle=128,
      dims=[channels, flat ? pixels : width, flat ? 1 : height, images], element_strides=[1, stride_w, stride, 1])
  - tensor_map(w, box=[64, 1, WIDTH / CLUSTER], dims=[channels, kh * kw, filters], swizzle=128)
  - y, filters
  - struct(images, rows, cols, box_images, box_h, box_w, channels, kh, kw, stride, stride_w, pad, pad_w, dilation)
groups: min(down * cdiv(filters, WIDTH), compute_units / CLUSTER * CLUSTER)
local: 384
shared: 226 * 1024
define:
  # The narrowest blocks that need no more waves than the widest.
  WIDTH: max(min(16 * cdiv(filters, 16 * max(waves * compute_units / down, 1)), 256), 64)
  CLUSTER: "batch * out_h * out_w > 128 && min(filters, kh * kw * channels) > 512 ? 2 : 1"
  A_ALONG_K: 1
  B_ALONG_K: 1
  BIASED: 0
  WHOLE_PIECES: filters % 8 == 0
let:
  # Where each output sees just its own pixel, the batch is one long row.
  flat: kh * kw * stride * stride_w == 1 && pad + pad_w == 0
  pixels: batch * height * width
  images: "flat ? 1 : batch"
  rows: "flat ? 1 : out_h"
  cols: "flat ? pixels : out_w"
  # A box has 128 pixels. Its sides are the powers of two that divide the sizes, and are then stretched.
  even_w: min(cols & -cols, 128)
  even_h: min(rows & -rows, 128 / even_w)
  box_images: min(images & -images, 128 / even_w / even_h)
  box_w: min(128 / box_images / even_h, pow2(cols))
  box_h: 128 / box_images / box_w
  boxes: images / box_images * cdiv(rows, box_h) * cdiv(cols, box_w)
  down: CLUSTER * cdiv(boxes, CLUSTER)
  waves: cdiv(down * cdiv(filters, 256), compute_units)
require:
  - cuda_arch == 90 && cuda_version >= 12030 && channels % 8 == 0
  - max(stride, stride_w) <= 8 && max(box_h * stride, box_w * stride_w) <= 256
  - kh * kw * channels <= 65536 # matrix units truncate, which shows in longer sums
align: 16
*/
// The product of [pixels, taps * channels] and the filters. A block's rows are a box of output pixels, so
// what they see through one tap is a box of the input, which the copy engine fetches and pads with zeros.
#include "../shared/cuda/wgmma_gemm.inc"

struct geometry {
    unsigned images, rows, cols, box_images, box_h, box_w; // of the output
    int channels, kh, kw, stride, stride_w, pad, pad_w, dilation;
};
struct pixel {
    unsigned image, row, col;
};

// Goes through the taps, and in each through the channels.
struct copier {
    const geometry &g;
    const tensor_map *x, *w;
    pixel corner;
    int filter, down, right, channel;

    INLINE void fetch_next(slice to, unsigned barrier) {
        load_box_4d(to.a, x, channel, corner.col * g.stride_w - g.pad_w + right * g.dilation,
                    corner.row * g.stride - g.pad + down * g.dilation, corner.image, barrier);
        int first = my_rank() * WIDTH / CLUSTER;
        load_box<CLUSTER>(to.b + 128 * first, w, channel, down * g.kw + right, filter + first, barrier);
        if ((channel += 64) >= g.channels)
            channel = 0, right++;
        if (right == g.kw)
            right = 0, down++;
    }
};

struct convolution : geometry {
    const tensor_map *a, *b;
    half_bits *y;
    int n;
    static constexpr const half_bits *bias = nullptr;

    INLINE int down() const { return images / box_images * cdiv(rows, box_h) * cdiv(cols, box_w); }
    INLINE int products() const { return 1; }
    INLINE int slices() const { return kh * kw * cdiv(channels, 64); }
    INLINE pixel corner_of(const block &at) const {
        unsigned across = cdiv(cols, box_w), high = cdiv(rows, box_h), line = at.down / across;
        return {line / high * box_images, line % high * box_h, at.down % across * box_w};
    }
    INLINE half_bits *row_of(const block &at, int r) const {
        pixel p = corner_of(at);
        int line = r >> __ffs(box_w) - 1;
        p = {p.image + (line >> __ffs(box_h) - 1), p.row + (line & box_h - 1), p.col + (r & box_w - 1)};
        return p.image < images && p.row < rows && p.col < cols ? y + (((size_t)p.image * rows + p.row) * cols + p.col) * n : nullptr;
    }
    INLINE copier copier_for(block at) const { return {*this, a, b, corner_of(at), at.col}; }
};

PERSISTENT conv2d(MAP x, MAP w, half_bits *y, int filters, geometry sizes) {
    multiply_blocks(convolution{sizes, &x, &w, y, filters});
}
