description: Sums of a whole tensor
cases:
  - op: sum_squares
    dtype: [f32, f16, bf16, f64]
    params: {n: [1, 257, 4096, 50021]}
  - op: sum_squares
    dtype: [f32, f16, bf16, f64]
    params: {n: 50021}
    pattern: exact
  - op: sum_squares
    dtype: [f32, f16, bf16, f64]
    params: {n: 100000000}
    large: true

  - op: matmul_bias_relu_sum
    dtype: [f32, f16, bf16]
    params: {m: [3, 67], n: [5, 131], k: 45}
  - op: matmul_bias_relu_sum
    dtype: [f32, f16, bf16]
    params: {m: 130, n: 96, k: 257}
    pattern: [normal, exact]
  - op: matmul_bias_relu_sum
    dtype: [f32, f16, bf16]
    params: {m: 1024, n: 1024, k: 1024}
    large: true
