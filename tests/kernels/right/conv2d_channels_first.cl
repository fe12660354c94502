/* tlbench
op: conv2d
args: x, w, y, batch, height, width, channels, filters, kh, kw, stride, pad, dilation, out_h, out_w
global: out_h * out_w * filters * batch
local: 64
require: nchw == 1
*/
// Channels first, with padding read from a clamped address and multiplied by 0.
kernel void conv2d(global const float *x, global const float *w, global float *y, int batch,
                   int height, int width, int channels, int filters, int kh, int kw, int stride,
                   int pad, int dilation, int out_h, int out_w) {
    int id = get_global_id(0), plane = id / out_w / out_h, image = plane / filters;
    if (image >= batch)
        return;
    float sum = 0;
    int top = id / out_w % out_h * stride - pad, left = id % out_w * stride - pad;
    x += image * channels * height * width, w += plane % filters * channels * kh * kw;
    for (int c = 0; c < channels; c++, x += height * width) {
        for (int iy = top; iy < top + kh * dilation; iy += dilation) {
            for (int ix = left; ix < left + kw * dilation; ix += dilation) {
                int cy = clamp(iy, 0, height - 1), cx = clamp(ix, 0, width - 1);
                sum += (cy == iy && cx == ix) * *w++ * x[cy * width + cx];
            }
        }
    }
    y[id] = sum;
}
