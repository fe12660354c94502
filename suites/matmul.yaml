description: Products of matrices and vectors
cases:
  - op: matmul
    dtype: [f32, f16, bf16, f64]
    params: {m: 1, n: 257, k: 1031}
  - op: matmul
    dtype: [f32, f16, bf16, f64]
    params: {m: 129, n: 33, k: 588}
    pattern: exact
  - op: matmul
    dtype: [f32, f16]
    params: {m: 192, n: 256, k: 128}
    pattern: normal
  - op: matmul
    dtype: [f32, f16, bf16, f64]
    params: {m: 33, n: 70, k: 45, batch: 3, trans_a: [0, 1], trans_b: [0, 1]}
  - op: matmul
    dtype: [f32, f16, bf16, f64]
    params: {m: 8, n: 12, k: 14336}
    pattern: positive
  - op: matmul
    dtype: [f32, f16, bf16]
    params: {m: 4096, n: 4096, k: 4096}
    large: true
  - op: matmul
    dtype: f64
    params: {m: 2048, n: 2048, k: 2048}
    large: true
  - name: Llama 3 8B FFN, 512 tokens
    op: matmul
    dtype: f16
    params: {m: 512, n: 14336, k: 4096, trans_b: 1}
    large: true

  - op: matvec
    dtype: [f32, f16, bf16, f64]
    params: {m: [1, 301], k: [588, 4096]}
  - op: matvec
    dtype: [f32, f16, bf16, f64]
    params: {m: 4099, k: 33}
    pattern: exact
  - op: matvec
    dtype: [f32, f16, bf16, f64]
    params: {m: 4096, k: 4096}
    large: true
  - name: Llama 3 8B FFN
    op: matvec
    dtype: f16
    params: {m: 14336, k: 4096}
    large: true

  - op: dense
    dtype: [f32, f16, bf16, f64]
    params: {m: [1, 35], n: [10, 131], k: 588}
  - op: dense
    dtype: [f32, f16, bf16, f64]
    params: {m: 48, n: 192, k: 256}
    pattern: exact
  - name: GPT-2 FFN, 4096 tokens
    op: dense
    dtype: [f32, f16, bf16, f64]
    params: {m: 4096, n: 3072, k: 768}
    large: true
