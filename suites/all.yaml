description: Every op in every dtype, small and at full size
include: [smoke, attention, matmul, norm, elementwise, reduce, conv, quant, serving, training, stability, stress]
cases:
  # What the attention suite leaves out of its ops.
  - op: attention
    dtype: [f32, f16, bf16]
    params: {batch: 2, heads: 6, kv_heads: 2, q_len: [1, 35], kv_len: 67, dim: 64, causal: [0, 1]}
    pattern: peaked
  - op: attention
    dtype: [f32, f16, bf16]
    params: {batch: 1, heads: 12, kv_heads: 1, q_len: 5, kv_len: 40, kv_cap: 64, dim: [80, 128]}
    pattern: normal
  - name: Qwen2.5 7B prefill
    op: attention
    dtype: bf16
    params: {batch: 1, heads: 28, kv_heads: 4, q_len: 2048, kv_len: 2048, dim: 128, causal: 1}
    pattern: normal
    large: true

  - op: attention_scores
    dtype: [f32, f16, bf16]
    params: {heads: 12, kv_heads: [1, 4, 12], kv_len: [7, 257], dim: 80}
  - name: Llama 3 8B
    op: attention_scores
    dtype: [f32, bf16]
    params: {heads: 32, kv_heads: 8, kv_len: 8192, dim: 128}
    large: true

  - op: weighted_sum
    dtype: [f32, f16, bf16]
    params: {heads: 12, kv_heads: [1, 4, 12], kv_len: [7, 257], dim: 80}
  - name: Llama 3 8B
    op: weighted_sum
    dtype: [f32, bf16]
    params: {heads: 32, kv_heads: 8, kv_len: 8192, dim: 128}
    large: true

  - op: rope
    dtype: [f32, f16, bf16]
    params: {tokens: 19, heads: 3, dim: [6, 64, 128], pos: 4090, interleaved: [0, 1]}
  - name: Llama 3 8B
    op: rope
    dtype: [f32, bf16]
    params: {tokens: 4096, heads: 32, dim: 128, theta: 500000.0}
    large: true
