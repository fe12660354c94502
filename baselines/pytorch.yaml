source: pytorch.py
dtype: [f32, f16, bf16]
align: 16
kernels:
  - {op: add, entry: add}
  - {op: mul, entry: mul}
  - {op: silu, entry: silu}
  - {op: gelu, entry: gelu}
  - {op: silu_mul, entry: silu_mul}
  - {op: sum_squares, entry: sum_squares, dtype: [f32, f16, bf16, f64]}
  - {op: softmax, entry: softmax}
  - {op: rmsnorm, entry: rmsnorm}
  - {op: layernorm, entry: layernorm}
  - {op: rope, entry: rope}
  - {op: matvec, entry: matvec, dtype: [f32, f16, bf16, f64]}
  - {op: matmul, entry: matmul, dtype: [f32, f16, bf16, f64]}
  - {op: dense, entry: dense, dtype: [f32, f16, bf16, f64]}
  - {op: matmul_bias_relu_sum, entry: matmul_bias_relu_sum}
  - {op: attention_scores, entry: attention_scores}
  - {op: weighted_sum, entry: weighted_sum}
  - {op: topk, entry: topk}
  - {op: cumsum, entry: cumsum}
  - {op: add_rmsnorm, entry: add_rmsnorm}
  - {op: embedding, entry: embedding}
  - {op: transpose, entry: transpose, require: batch >= 1}
  - {op: sample, entry: sample}
  - {op: moe_route, entry: moe_route}
  - {op: grouped_matmul, entry: grouped_matmul}
  - op: grouped_matmul
    name: pytorch_grouped
    entry: grouped_mm
    backend: cuda
    dtype: bf16
    require: cuda_arch >= 90 && n % 8 == 0 && k % 8 == 0 && experts < 1024
  - {op: conv2d, entry: conv2d, dtype: [f16, bf16]}
  # For f32 it lets cuDNN choose Winograd's transform or an FFT.
  - {op: conv2d, name: pytorch_f32, entry: conv2d, dtype: f32, precision: winograd}
  # Its CUDA kernels put batch and heads on grid axes that end at 65535, and then fail to launch;
  # and it picks one for a dim above 65536 that does not exist.
  - op: attention
    entry: attention
    require: cuda_arch == 0 || max(batch, max(heads, dim)) < 65536
  - op: attention
    name: pytorch_flash
    entry: flash_attention
    backend: cuda
    dtype: [f16, bf16]
    require: dim <= 256 && max(batch, heads) < 65536
  - op: attention
    name: pytorch_cudnn
    entry: cudnn_attention
    backend: cuda
    dtype: [f16, bf16]
    require: dim <= 256 && dim % 8 == 0 && kv_len > 1 && max(batch, heads) < 65536
