/* tlbench
op: conv2d
define: {PLANAR: nchw != 0, RAGGED: channels % 16 != 0, ROWS: 16, DEPTH: 16}
tune: {STAGES: [2, 3]}
let:
  padded: 128 * cdiv(filters, 128)
  terms: kh * kw * 16 * cdiv(channels, 16)
  pixels: batch * out_h * out_w
require:
  - cuda_arch >= 80 && channels >= 16
  - max(batch * height * width * (channels + 16), max(pixels, terms * padded)) < 1 << 30
  - max(height + 2 * pad, width + 2 * pad_w) < 1 << 15
scratch: {turned: "f32[terms * padded]"}
align: 16
launch:
  - entry: turn_filters
    args: w, turned, filters, channels, kh * kw
    global: terms * padded
    local: 256
  - entry: conv2d
    args: x, turned, y, batch, height, width, channels, filters, kh, kw, out_h, out_w,
      stride, stride_w, pad, pad_w, dilation
    groups: cdiv(pixels, 128) * padded / 128
    local: 128
    shared: STAGES * 2 * DEPTH * 132 * 4
*/
// The pipelined product, over 16 channels of one tap at a time: a pixel then asks only once a slice
// whether it sees the image or the padding. A first pass lays the filters out in that order.
#include "../shared/cuda/pipeline.inc"

INLINE int whole_slices(int channels) { return cdiv(channels, DEPTH) * DEPTH; }

// To [groups of 128 filters][taps][channels, and zeros up to a whole slice][128].
extern "C" __global__ void turn_filters(const float *w, float *turned, int filters, int channels, int taps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, span = whole_slices(channels);
    int channel = i / 128 % span, tap = i / 128 / span % taps, filter = i / 128 / span / taps * 128 + i % 128;
    int at = min(filter, filters - 1) * taps * channels + (PLANAR ? channel * taps + tap : tap * channels + channel);
    turned[i] = channel < channels ? w[at] : 0;
}

struct filter_copier {
    const float *from;
    unsigned to;

    INLINE filter_copier(const float *filters, unsigned tile)
        : from(filters + 4 * threadIdx.x), to(kept(tile + 4 * (threadIdx.x / 32 * PITCH + threadIdx.x % 32 * 4))) {}
    template <bool FIRST> INLINE void fetch(int stage, bool exists) {
#pragma unroll
        for (int i = 0; i < DEPTH; i += 4)
            copy_or_clear<16>(to + stage + 4 * i * PITCH, from + 128 * i, !exists);
        from += 128 * DEPTH;
    }
};

struct geometry {
    int batch, height, width, channels, kw, out_h, out_w, stride, stride_w, pad, pad_w, dilation;
};

// Neighbouring threads copy neighbouring elements: each has one pixel and all its channels where the
// image is planar, and else eight pixels and two channels of each.
struct image_copier {
    static const int PIXELS = PLANAR ? 1 : 8;
    const geometry &g;
    const float *x;
    int corners[PIXELS], spots[PIXELS]; // of the first tap: its index, and its row and column in halves
    int channel = 0, down = 0, right = 0;
    unsigned to;

    INLINE image_copier(const geometry &given, const float *image, int first_pixel, unsigned tile) : g(given), x(image) {
        int line = PLANAR ? threadIdx.x : threadIdx.x / 8, depth = PLANAR ? 0 : threadIdx.x % 8;
        to = kept(tile + 4 * (depth * PITCH + line));
#pragma unroll
        for (int i = 0; i < PIXELS; i++) {
            int pixel = min(first_pixel + line + 16 * i, g.batch * g.out_h * g.out_w - 1);
            int top = pixel / g.out_w % g.out_h * g.stride - g.pad, left = pixel % g.out_w * g.stride_w - g.pad_w;
            corners[i] = kept(pixel / g.out_w / g.out_h * g.height * g.width * g.channels +
                              (top * g.width + left) * (PLANAR ? 1 : g.channels) + depth);
            spots[i] = kept(top * 65536 + (left & 65535));
        }
    }

    template <bool FIRST> INLINE void fetch(int stage, bool exists) {
        int plane = g.height * g.width, tap = down * g.width + right;
        int way = PLANAR ? channel * plane + tap : tap * g.channels + channel;
        int left = g.channels - channel - (PLANAR ? 0 : threadIdx.x % 8);
#pragma unroll
        for (int i = 0; i < PIXELS; i++) {
            bool inside = exists & ((unsigned)((spots[i] >> 16) + down) < g.height) &
                          ((unsigned)((short)spots[i] + right) < g.width);
            const float *from = x + (corners[i] + way);
#pragma unroll
            for (int depth = 0; depth < DEPTH; depth += PIXELS)
                copy_or_clear<4>(to + stage + 4 * (depth * PITCH + 16 * i), from + depth * (PLANAR ? plane : 1),
                                 !inside | (RAGGED && depth >= left));
        }
        channel += DEPTH;
        if (channel >= g.channels)
            channel = 0, right += g.dilation;
        if (right == g.kw * g.dilation)
            right = 0, down += g.dilation;
    }
};

// Of a planar output, where the sums' rows are filters.
INLINE void store_planes(const float (&sums)[ROWS][8], float *y, int first_filter, int first_pixel, int filters,
                         int batch, int plane) {
#pragma unroll
    for (int j = 0; j < 8; j++) {
        int pixel = first_pixel + col_of_sum(j / 4 * 4) + j % 4;
        bool whole = plane % 4 == 0;
        if (pixel >= batch * plane || (whole && j % 4))
            continue;
        float *to = y + (size_t)(pixel / plane) * filters * plane + pixel % plane;
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            size_t filter = first_filter + row_of_sum(i);
            if (filter < filters && whole)
                *(float4 *)(to + filter * plane) = vector_of(sums[i] + j / 4 * 4);
            else if (filter < filters)
                to[filter * plane] = sums[i][j];
        }
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, 2)
    conv2d(const float *x, const float *turned, float *y, int batch, int height, int width, int channels, int filters,
           int kh, int kw, int out_h, int out_w, int stride, int stride_w, int pad, int pad_w, int dilation) {
    const geometry g = {batch, height, width, channels, kw, out_h, out_w, stride, stride_w, pad, pad_w, dilation};
    int terms = kh * kw * whole_slices(channels), first_filter = blockIdx.x % cdiv(filters, 128) * 128;
    int first_pixel = blockIdx.x / cdiv(filters, 128) * 128;
    filter_copier weights(turned + first_filter * terms, PLANAR ? tile_of_a() : tile_of_b());
    image_copier image(g, x, first_pixel, PLANAR ? tile_of_b() : tile_of_a());
    float sums[ROWS][8] = {};
#if PLANAR
    add_products(sums, weights, image, terms / DEPTH);
    store_planes(sums, y, first_filter, first_pixel, filters, batch, out_h * out_w);
#else
    add_products(sums, image, weights, terms / DEPTH);
    store_sums(sums, y, first_pixel, first_filter, batch * out_h * out_w, filters);
#endif
}
