description: The sizes at which the built-in kernels are held against their peers, and ragged neighbours
cases:
  - {op: add, params: {n: 1 << 26}, large: true}
  - {op: mul, params: {n: 1 << 26}, large: true}
  - {op: silu, params: {n: 1 << 26}, large: true}
  - {op: silu_mul, params: {n: 1 << 26}, large: true}
  - {op: sum_squares, dtype: f64, params: {n: 100000000}, large: true}
  - {op: softmax, params: {rows: 8192, cols: [4096, 4099]}, large: true}
  - {op: rmsnorm, params: {rows: 8192, cols: [4096, 4099]}, large: true}
  - {op: rope, params: {tokens: 8192, heads: 32, dim: 128}, large: true}
  - {op: matvec, params: {m: 4096, k: [4096, 4099]}, large: true}
  - {op: matmul, params: {m: 1024, n: 1024, k: 1024}}
  - {op: matmul, dtype: [f32, f16, bf16], params: {m: 4096, n: 4096, k: 4096}, large: true}
  - {op: matmul, dtype: [f32, f16], params: {m: 4001, n: 4003, k: 4005}, large: true}
  - {op: matmul_bias_relu_sum, params: {m: 1024, n: 1024, k: 1024}, large: true}
  - op: attention
    name: prefill
    dtype: f16
    params: {batch: 4, heads: 32, q_len: 4096, kv_len: 4096, dim: 128, causal: 1}
    large: true
  - op: attention
    name: prefill
    dtype: [f32, f16]
    params: {batch: 1, heads: 32, q_len: 2001, kv_len: 2001, dim: 128, causal: 1}
    large: true
  - op: attention
    name: prefill
    params: {batch: 1, heads: 32, q_len: 2048, kv_len: 2048, dim: 128, causal: 1}
    large: true
  - op: attention
    name: decode
    dtype: f16
    params: {batch: 8, heads: 32, kv_heads: 8, q_len: 1, kv_len: [8192, 8001], dim: 128}
    large: true
  - op: conv2d
    params: {batch: 32, height: 56, width: 56, channels: 128, filters: 128, kh: 3, kw: 3, pad: 1, nchw: [1, 0]}
    large: true
  - op: conv2d
    params: {batch: 32, height: 57, width: 55, channels: 124, filters: 126, kh: 3, kw: 3, pad: 1, nchw: 1}
    large: true
  - {op: matvec_q4_0, params: {m: [14336, 14301], k: 4096}, large: true}
  - {op: matvec_q8_0, params: {m: [14336, 14301], k: 4096}, large: true}
  - {op: matmul_i2s, params: {m: 1, n: [14336, 14301], k: 4096}, large: true}
