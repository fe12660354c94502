description: Huge values, zeros, infinities and NaN; the patterns that are advisory only warn
cases:
  - op: softmax
    dtype: [f32, f16, bf16]
    params: {rows: 12, cols: 1031}
    pattern: [huge, shifted, large, masked, masked_rows, inf, nan]
    time: false

  - op: rmsnorm
    dtype: [f32, f16, bf16]
    params: {rows: 12, cols: 1031}
    pattern: [zeros, tiny, large, shifted, huge, nan]
    time: false
  - op: layernorm
    dtype: [f32, f16, bf16]
    params: {rows: 12, cols: 1031}
    pattern: [zeros, tiny, large, shifted, huge, nan]
    time: false

  - op: silu
    dtype: [f32, f16, bf16]
    params: {n: 4099}
    pattern: [large, huge, zeros, inf, nan]
    time: false
  - op: gelu
    dtype: [f32, f16, bf16]
    params: {n: 4099}
    pattern: [large, huge, zeros, inf, nan]
    time: false
  - op: silu_mul
    dtype: [f32, f16, bf16]
    params: {n: 4099}
    pattern: [large, huge, zeros, inf, nan]
    time: false

  - op: add
    dtype: [f32, f16]
    params: {n: 4099}
    pattern: [huge, inf, nan]
    time: false
  - op: sum_squares
    dtype: [f32, f16]
    params: {n: 4099}
    pattern: [large, zeros, inf, nan]
    time: false
  - op: matmul
    dtype: [f32, f16, bf16]
    params: {m: 33, n: 35, k: 67}
    pattern: [huge, outliers, zeros, inf, nan]
    time: false

  - op: attention
    dtype: [f32, f16, bf16]
    params: {batch: 1, heads: 2, q_len: 19, kv_len: 83, dim: 64, causal: 1}
    pattern: [shifted, large, outliers, zeros, nan]
    time: false
  - op: rope
    dtype: [f32, f16, bf16]
    params: {tokens: 2, heads: 4, dim: 128, pos: [131070, 1048574], theta: 500000.0}
    time: false
