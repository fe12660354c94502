/* tlbench
op: conv2d
dtype: [f32, f16, bf16]
args: x, w, y, batch, height, width, channels, filters, kh, kw, out_h, out_w,
  stride, stride_w, pad, pad_w, dilation, nchw
groups: min(cdiv(batch * out_h * out_w * filters, 256), max_groups)
local: 256
*/
/* One thread for each output. */
#include "../shared/grid.inc"

kernel void conv2d(in T x[], in T w[], out T y[], int batch, int height, int width, int channels,
                   int filters, int kh, int kw, int out_h, int out_w, int stride, int stride_w,
                   int pad, int pad_w, int dilation, int nchw) {
    bool planar = nchw != 0;
    int pixels = out_h * out_w, spacing = planar ? 1 : channels;
    int x_step = planar ? height * width : 1, w_step = planar ? kh * kw : 1;
    GRID_LOOP(i, batch * pixels * filters) {
        int image = i / (pixels * filters);
        int pixel = (planar ? i : i / filters) % pixels;
        int filter = (planar ? i / pixels : i) % filters;
        float total = 0.0f;
        for (int tap = 0; tap < kh * kw; tap++) {
            int row = pixel / out_w * stride - pad + tap / kw * dilation;
            int col = pixel % out_w * stride_w - pad_w + tap % kw * dilation;
            if (row < 0 || row >= height || col < 0 || col >= width)
                continue;
            int x_first = image * height * width * channels + (row * width + col) * spacing;
            int w_first = filter * kh * kw * channels + tap * spacing;
            for (int c = 0; c < channels; c++)
                total += load(x, x_first + c * x_step) * load(w, w_first + c * w_step);
        }
        store(y, i, total);
    }
}
