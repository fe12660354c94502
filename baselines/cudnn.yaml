source: cudnn.c
backend: cuda
options: -lcudnn
align: 16
kernels:
  - op: conv2d
    entry: conv2d
    dtype: [f32, f16, bf16]
    args: x, w, y, workspace, i32(batch), i32(height), i32(width), i32(channels), i32(filters),
      i32(kh), i32(kw), i32(out_h), i32(out_w), stride, stride_w, pad, pad_w, dilation, nchw
    let:
      all: batch * (height * width * (channels + 8) + out_h * out_w * (filters + 8)) + (filters + 8) * kh * kw * (channels + 8)
    scratch: {workspace: "u8[8 * all + (1 << 20)]"}
    require: all < 1 << 31
