source: pytorch_quantized.py
dtype: [f32, f16, bf16]
align: 16
kernels:
  - {op: quantize_fp8, name: pytorch, entry: quantize_fp8}
  - {op: matmul_fp8, name: pytorch, entry: matmul_fp8}
  - {op: matmul_w4, name: pytorch, entry: matmul_w4, require: symmetric <= 1}
  - op: matmul_fp8
    name: pytorch_scaled_mm
    entry: scaled_mm
    backend: cuda
    dtype: bf16
    precision: [fp8_sum, truncating]
    require: cuda_arch >= 89 && n % 16 == 0 && k % 16 == 0
  - op: matmul_fp8
    name: pytorch_scaled_blocks
    entry: scaled_mm_blocks
    backend: cuda
    dtype: bf16
    precision: [fp8_sum, truncating]
    require:
      - cuda_arch == 90 && group_n == 128 && group_k == 128
      - m % 4 == 0 && n % 128 == 0 && k % 512 == 0
