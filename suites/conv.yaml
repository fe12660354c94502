description: The layers of ResNet-50, and awkward convolutions
cases:
  - name: ResNet-50 stem, cropped
    op: conv2d
    dtype: [f32, f16, bf16]
    params: {batch: 1, height: 40, width: 48, channels: 3, filters: 64, kh: 7, kw: 7, stride: 2, pad: 3}
  - name: ResNet-50 3x3, cropped
    op: conv2d
    dtype: [f32, f16, bf16]
    params: {batch: 1, height: 14, width: 14, channels: 64, filters: 64, kh: 3, kw: 3, pad: 1, nchw: [0, 1]}
    pattern: normal
  - name: ResNet-50 shortcut, cropped
    op: conv2d
    dtype: [f32, f16, bf16]
    params: {batch: 1, height: 7, width: 10, channels: 256, filters: 512, kh: 1, kw: 1, stride: 2}
  - op: conv2d
    dtype: [f32, f16, bf16]
    params: {batch: 3, height: 9, width: 14, channels: 19, filters: 67, kh: 3, kw: 3}
    pattern: exact
  - op: conv2d
    dtype: [f32, f16, bf16]
    params: {batch: 2, height: 13, width: 16, channels: 5, filters: 7, kh: 3, kw: 3, stride: 2,
             stride_w: 3, pad: 2, pad_w: 1, dilation: 2, nchw: [0, 1]}

  - op: conv2d
    dtype: [f32, f16, bf16]
    params: {batch: 32, height: 56, width: 56, channels: 128, filters: 128, kh: 3, kw: 3, pad: 1}
    large: true
  - name: ResNet-50 stem
    op: conv2d
    dtype: [f32, f16]
    params: {batch: 32, height: 224, width: 224, channels: 3, filters: 64, kh: 7, kw: 7, stride: 2, pad: 3}
    large: true
  - name: ResNet-50 stage 1, 3x3
    op: conv2d
    dtype: f16
    params: {batch: 32, height: 56, width: 56, channels: 64, filters: 64, kh: 3, kw: 3, pad: 1}
    large: true
  - name: ResNet-50 stage 2, shortcut
    op: conv2d
    dtype: f16
    params: {batch: 32, height: 56, width: 56, channels: 256, filters: 512, kh: 1, kw: 1, stride: 2}
    large: true
  - name: ResNet-50 stage 3, 3x3
    op: conv2d
    dtype: f32
    params: {batch: 32, height: 14, width: 14, channels: 256, filters: 256, kh: 3, kw: 3, pad: 1, nchw: 1}
    large: true
  - name: ResNet-50 stage 4, 1x1
    op: conv2d
    dtype: f16
    params: {batch: 32, height: 7, width: 7, channels: 512, filters: 2048, kh: 1, kw: 1}
    large: true
