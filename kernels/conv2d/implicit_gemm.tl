/* tlbench
op: conv2d
dtype: [f32, f16, bf16]
args: x, w, y, batch, height, width, channels, filters, kh, kw, out_h, out_w,
  stride, stride_w, pad, pad_w, dilation
groups: min(cdiv(outputs, TILE) * cdiv(filters, TILE), max_groups)
local: WG
let:
  outputs: batch * out_h * out_w
define:
  TILE: "min(outputs, filters) < 48 ? 32 : cdiv(outputs, 128) * cdiv(filters, 128) < 200 ? 64 : 128"
  WG: 2 * TILE
  DEPTH: 16
  FILTER: "kh == kw && (kh == 1 || kh == 3 || kh == 7) ? kh : 0"
  PLANAR: nchw != 0
  ALIGNED: "channels % 4 == 0 && (nchw != 0 || filters % 4 == 0)"
align: 16
*/
/* The register-tiled product of [pixels, taps * channels] and the filters, whose first matrix is
 * gathered tile by tile and never stored. The usual filter sizes are compiled in. */
#include "../shared/squares.inc"
#include "places.inc"

#define KH (FILTER != 0 ? FILTER : kh)
#define KW (FILTER != 0 ? FILTER : kw)
#define INDEX(channel, row, col) \
    (PLANAR != 0 ? ((channel) * height + (row)) * width + (col) \
                 : ((row) * width + (col)) * channels + (channel))

#define SET_PIXEL(to, pixel) \
    { \
        int top = (pixel) % pixels / out_w * stride - pad; \
        int left = (pixel) % out_w * stride_w - pad_w; \
        int image = min((pixel) / pixels, batch - 1) * height * width * channels; \
        to = place_of(image + INDEX(0, top, left), (pixel) < m ? top : NOWHERE, left); \
    }
#define START_TILE(row) \
    SET_PIXEL(pixel0, row) SET_PIXEL(pixel1, row + 1) \
    SET_PIXEL(pixel2, row + 2) SET_PIXEL(pixel3, row + 3)

place way_to(int depth, int height, int width, int channels, int kh, int kw, int dilation) {
    int tap = PLANAR != 0 ? depth % (KH * KW) : depth / channels;
    int channel = PLANAR != 0 ? depth / (KH * KW) : depth - tap * channels;
    int row = tap / KW * dilation, col = tap % KW * dilation;
    return place_of(INDEX(channel, row, col), depth < KH * KW * channels ? row : NOWHERE, col);
}
#define WAY(depth) way_to(depth, height, width, channels, kh, kw, dilation)
int which_inside(place p0, place p1, place p2, place p3, place way, int height, int width) {
    return is_inside(p0, way, height, width) | is_inside(p1, way, height, width) << 1 |
           is_inside(p2, way, height, width) << 2 | is_inside(p3, way, height, width) << 3;
}
#define LOOK(way, depth, i) \
    way = WAY(depth + i); \
    inside |= which_inside(pixel0, pixel1, pixel2, pixel3, way, height, width) << 4 * i;

/* A square of x is made twice by the same macros: READ gives it with anything in place of the
 * padding, and KEEP puts zeros there. `inside` has a bit for each read. */
#define READ(pixel, way, bit, read, fetched, zero) read(x, (pixel.index + way.index) & -(inside >> (bit) & 1))
#define KEEP(pixel, way, bit, read, fetched, zero) ((inside & 1 << (bit)) != 0 ? fetched : zero)
#define PIXELS_AT(F, way, i, v) \
    float4(F(pixel0, way, 4 * i, load, v.x, 0.0f), F(pixel1, way, 4 * i + 1, load, v.y, 0.0f), \
           F(pixel2, way, 4 * i + 2, load, v.z, 0.0f), F(pixel3, way, 4 * i + 3, load, v.w, 0.0f))
#define CHANNELS_OF(F, pixel, i, v) F(pixel, way0, i, load4, v, splat(0.0f))
#if ALIGNED && !PLANAR
#define A_ALONG_K true
#define START_SLICE(depth) place way0; inside = 0; LOOK(way0, depth, 0)
#define GATHER(F, s) \
    square_of(CHANNELS_OF(F, pixel0, 0, s.r0), CHANNELS_OF(F, pixel1, 1, s.r1), \
              CHANNELS_OF(F, pixel2, 2, s.r2), CHANNELS_OF(F, pixel3, 3, s.r3))
#else
#define A_ALONG_K false
#define START_SLICE(depth) \
    place way0, way1, way2, way3; \
    inside = 0; \
    LOOK(way0, depth, 0) LOOK(way1, depth, 1) LOOK(way2, depth, 2) LOOK(way3, depth, 3)
#define GATHER(F, s) \
    square_of(PIXELS_AT(F, way0, 0, s.r0), PIXELS_AT(F, way1, 1, s.r1), \
              PIXELS_AT(F, way2, 2, s.r2), PIXELS_AT(F, way3, 3, s.r3))
#endif
#define FETCH_A(row, depth) GATHER(READ, none)
#define CLEAN_A(row, depth, s) GATHER(KEEP, s)

#define B_ALONG_K true
#define FETCH_B(col, depth) NEAR_SQUARE(w, 0, col, depth, n, k)
#if PLANAR
#define EMIT(row, col, values) \
    if (pixels % 4 == 0) \
        STORE_SQUARE(y, row / pixels * n * pixels, col, row % pixels, n, pixels, \
                     transposed(values)) \
    else \
        for (int i = 0; i < 16; i++) \
            if (row + i % 4 < m && col + i / 4 < n) \
                store(y, ((row + i % 4) / pixels * n + col + i / 4) * pixels + (row + i % 4) % pixels, \
                      lane_of(row_of(values, i % 4), i / 4));
#else
#define EMIT(row, col, values) STORE_SQUARE(y, 0, row, col, m, n, values)
#endif

kernel void conv2d(in T x[], in T w[], out T y[], int batch, int height, int width, int channels,
                   int filters, int kh, int kw, int out_h, int out_w, int stride, int stride_w,
                   int pad, int pad_w, int dilation) {
    int pixels = out_h * out_w, m = batch * pixels, n = filters, k = kh * kw * channels;
    place pixel0, pixel1, pixel2, pixel3;
    int inside = 0;
#include "../shared/gemm.inc"
}
