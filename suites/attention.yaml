description: Attention and the ops around it, in the head layouts of real models and at awkward sizes
cases:
  # Small enough for a software device.
  - name: GPT-2 prefill
    op: attention
    dtype: [f32, f16]
    params: {batch: 1, heads: 12, q_len: 32, kv_len: 32, dim: 64, causal: 1}
    pattern: normal
  - name: Llama 3 8B decode
    op: attention
    dtype: [f32, f16]
    params: {batch: 1, heads: 32, kv_heads: 8, q_len: 1, kv_len: 127, kv_cap: 256, dim: 128, causal: 1}
    pattern: peaked
  - name: Qwen2.5 7B, 3 tokens
    op: attention
    dtype: [f32, f16]
    params: {batch: 1, heads: 28, kv_heads: 4, q_len: 3, kv_len: 70, dim: 128, causal: 1}
    pattern: normal
  - name: Mistral 7B prefill
    op: attention
    dtype: [f32, f16]
    params: {batch: 1, heads: 32, kv_heads: 8, q_len: 9, kv_len: 9, dim: 128, causal: 1}
    pattern: peaked
  - op: attention
    dtype: [f32, f16]
    params: {batch: 2, heads: 3, kv_heads: 1, q_len: 37, kv_len: 101, dim: 64}
    pattern: shifted

  - name: Llama 3 8B
    op: attention_scores
    dtype: [f32, f16]
    params: {heads: 32, kv_heads: 8, kv_len: 96, dim: 128}
  - op: attention_scores
    dtype: [f32, f16]
    params: {heads: 12, kv_len: 133, dim: 64}

  - name: Qwen2.5 7B
    op: weighted_sum
    dtype: [f32, f16]
    params: {heads: 28, kv_heads: 4, kv_len: 160, dim: 128}
  - op: weighted_sum
    dtype: [f32, f16]
    params: {heads: 12, kv_len: 133, dim: 64}
    pattern: exact

  - op: softmax
    dtype: [f32, f16]
    params: {rows: 64, cols: 1024}
    pattern: normal
  - op: softmax
    dtype: [f32, f16]
    params: {rows: 33, cols: 777}
    pattern: [masked, shifted]

  - name: Llama 3 8B
    op: rope
    dtype: [f32, f16]
    params: {tokens: 16, heads: 32, dim: 128, theta: 500000.0}
  - op: rope
    dtype: [f32, f16]
    params: {tokens: 3, heads: 7, dim: 80, pos: 131069, interleaved: 1}

  - name: Llama 3 8B
    op: rmsnorm
    dtype: [f32, f16]
    params: {rows: 32, cols: 4096}
    pattern: normal
  - op: rmsnorm
    dtype: [f32, f16]
    params: {rows: 7, cols: 769, eps: 1.0e-6}
    pattern: tiny

  - name: GPT-2 projection, two heads
    op: matmul
    dtype: [f32, f16]
    params: {m: 8, n: 128, k: 768}
  - op: matmul
    dtype: [f32, f16]
    params: {m: 35, n: 67, k: 588}
    pattern: exact
  - op: matmul
    dtype: [f32, f16]
    params: {m: 128, n: 128, k: 96}
    pattern: normal

  # Full size.
  - name: Llama 3 8B prefill
    op: attention
    dtype: [f32, f16]
    params: {batch: 1, heads: 32, kv_heads: 8, q_len: 4096, kv_len: 4096, dim: 128, causal: 1}
    pattern: normal
    large: true
  - name: Llama 3 8B decode
    op: attention
    dtype: [f32, f16]
    params: {batch: 1, heads: 32, kv_heads: 8, q_len: 1, kv_len: 8192, dim: 128, causal: 1}
    pattern: normal
    large: true
  - name: GPT-2 prefill
    op: attention
    dtype: f16
    params: {batch: 4, heads: 12, q_len: 1024, kv_len: 1024, dim: 64, causal: 1}
    pattern: peaked
    large: true
  - name: Qwen2.5 7B decode
    op: attention
    dtype: f16
    params: {batch: 8, heads: 28, kv_heads: 4, q_len: 1, kv_len: 4000, kv_cap: 4096, dim: 128, causal: 1}
    pattern: peaked
    large: true
  - name: Mistral 7B
    op: attention_scores
    dtype: f16
    params: {heads: 32, kv_heads: 8, kv_len: 8192, dim: 128}
    large: true
  - name: Mistral 7B
    op: weighted_sum
    dtype: f16
    params: {heads: 32, kv_heads: 8, kv_len: 8192, dim: 128}
    large: true
  - op: softmax
    params: {rows: 8192, cols: 4096}
    pattern: normal
    large: true
  - name: Llama 3 8B
    op: rope
    dtype: f16
    params: {tokens: 4096, heads: 32, dim: 128, theta: 500000.0}
    large: true
  - name: Llama 3 8B
    op: rmsnorm
    params: {rows: 8192, cols: 4096}
    pattern: normal
    large: true
  - op: matmul
    dtype: [f32, f16]
    params: {m: 4096, n: 4096, k: 4096}
    large: true
