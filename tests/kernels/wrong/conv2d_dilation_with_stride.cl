/* tlbench
op: conv2d
args: x, w, y, batch, height, width, channels, filters, kh, kw, stride, stride_w, pad, pad_w,
  dilation, out_h, out_w
global: batch * out_h * out_w * filters
local: 64
*/
// With a stride, dilation and uneven padding, it pads the width as it does the height.
// expect: cause=wrong; smallest~stride=.*dilation=
kernel void conv2d(global const float *x, global const float *w, global float *y, int batch,
                   int height, int width, int channels, int filters, int kh, int kw, int stride,
                   int stride_w, int pad, int pad_w, int dilation, int out_h, int out_w) {
    int id = get_global_id(0), filter = id % filters, ox = id / filters % out_w;
    int oy = id / filters / out_w % out_h, image = id / filters / out_w / out_h;
    if (image >= batch)
        return;
    float sum = 0;
    for (int tap = 0; tap < kh * kw; tap++) {
        int iy = oy * stride - pad + tap / kw * dilation;
        int ix = ox * stride_w - (stride > 1 && dilation > 1 ? pad : pad_w) + tap % kw * dilation;
        bool inside = iy >= 0 && iy < height && ix >= 0 && ix < width;
        for (int c = 0; inside && c < channels; c++)
            sum += x[((image * height + iy) * width + ix) * channels + c] *
                   w[(filter * kh * kw + tap) * channels + c];
    }
    y[id] = sum;
}
