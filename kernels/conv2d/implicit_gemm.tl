/* tlbench
op: conv2d
dtype: [f32, f16, bf16]
args: x, w, y, batch, height, width, channels, filters, kh, kw, out_h, out_w,
  stride, stride_w, pad, pad_w, dilation, nchw
groups: min(cdiv(batch * out_h * out_w, TILE) * cdiv(filters, TILE), max_groups)
local: 2 * TILE
define:
  TILE: "min(batch * out_h * out_w, filters) >= 64 ? 128 : 32"
  FILTER: "kh == kw && (kh == 1 || kh == 3 || kh == 7) ? kh : 0"
align: 16
*/
/* The register-tiled product of [pixels, taps * channels] and the filters, whose first matrix is
 * gathered tile by tile and never stored. The usual filter sizes are compiled in. */
#include "../common/vectors.inc"

/* What one output pixel sees of x. */
struct window {
    int first, top, left; /* the image's first element, and the position of the first tap */
    int height, width, channels, kh, kw, dilation;
    bool planar, exists;
};

/* Where the element at `depth` of the window lies in x, or -1 in the padding. */
int locate(window at, int depth) {
    int taps = at.kh * at.kw;
    int tap = at.planar ? depth % taps : depth / at.channels;
    int channel = at.planar ? depth / taps : depth - tap * at.channels;
    int row = at.top + tap / at.kw * at.dilation, col = at.left + tap % at.kw * at.dilation;
    if (!at.exists || depth >= taps * at.channels || uint(row) >= uint(at.height) ||
        uint(col) >= uint(at.width))
        return -1;
    return at.first + (at.planar ? (channel * at.height + row) * at.width + col
                                 : (row * at.width + col) * at.channels + channel);
}

#define A_ALONG_K true
#define B_ALONG_K true
#define START_TILE(row) \
    seen.exists = row < m; \
    seen.first = min(row / pixels, batch - 1) * height * width * channels; \
    seen.top = row % pixels / out_w * stride - pad; \
    seen.left = row % out_w * stride_w - pad_w;
#define GATHER(depth) (locate(seen, depth) < 0 ? 0.0f : load(x, locate(seen, depth)))
#define FETCH_A(row, depth) \
    (seen.planar || channels % 4 != 0 \
         ? float4(GATHER(depth), GATHER(depth + 1), GATHER(depth + 2), GATHER(depth + 3)) \
     : locate(seen, depth) < 0 ? splat(0.0f) \
                               : load4(x, locate(seen, depth)))
#define FETCH_B(col, depth) LOAD_IN_MATRIX(w, 0, col, depth, n, k)
#define EMIT(row, col, value) \
    store(y, seen.planar ? (row / pixels * n + col) * pixels + row % pixels : row * n + col, value)

kernel void conv2d(in T x[], in T w[], out T y[], int batch, int height, int width, int channels,
                   int filters, int kh, int kw, int out_h, int out_w, int stride, int stride_w,
                   int pad, int pad_w, int dilation, int nchw) {
    window seen;
    seen.height = height;
    seen.width = width;
    seen.channels = channels;
    seen.kh = FILTER != 0 ? FILTER : kh;
    seen.kw = FILTER != 0 ? FILTER : kw;
    seen.dilation = dilation;
    seen.planar = nchw != 0;
    int pixels = out_h * out_w, m = batch * pixels, n = filters, k = kh * kw * channels;
#include "../common/gemm.inc"
}
