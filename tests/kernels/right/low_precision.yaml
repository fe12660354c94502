source: low_precision.tl
local: 8
kernels:
  - op: quantize_fp8
    entry: quantize_fp8
    dtype: bf16
    args: x, y, scales, rows, cols, min(group, cols), eps, scale_ub, ue8m0
    global: rows * cdiv(cols, group)
    require: rows * cols <= 65536
  - op: matmul_fp8
    entry: matmul_fp8
    args: a, b, a_scales, b_scales, c, m, n, k, group_n, group_k
    global: m * n
    require: m * n * k <= 262144
  - op: matmul_w4
    entry: matmul_w4
    dtype: f16
    args: x, w, scales, zero_points, y, m, n, k, group, packing, zero_offset
    global: m * n
    require: packing >= 1 && m * n * k <= 262144
