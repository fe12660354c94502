description: The ops that train language models, at real models' sizes
cases:
  - op: cross_entropy
    dtype: [f32, f16, bf16]
    params: {rows: 9, vocab: [1031, 4096]}
    pattern: [normal, large, masked]
  - name: every option
    op: cross_entropy
    params: {rows: 9, vocab: 1031, mean: 1, label_smoothing: 0.1, z_loss: 1.0e-4, logit_scale: 0.7, softcap: 30.0}
    pattern: [peaked, zeros]
  - name: GPT-2
    op: cross_entropy
    dtype: [f32, f16, bf16]
    params: {rows: 2048, vocab: 50257, has_ignored: 0}
    pattern: normal
    large: true
  - name: Llama 3
    op: cross_entropy
    dtype: bf16
    params: {rows: 1024, vocab: 128256, mean: 1}
    pattern: normal
    large: true
  - name: Gemma 2
    op: cross_entropy
    dtype: bf16
    params: {rows: 512, vocab: 256000, softcap: 30.0}
    pattern: peaked
    large: true

  - op: rmsnorm_backward
    dtype: [f32, f16, bf16]
    params: {rows: [3, 67], cols: 768}
    pattern: [normal, outliers, tiny]
  - name: Gemma 3 27B
    op: rmsnorm_backward
    dtype: bf16
    params: {rows: 9, cols: 5376, eps: 1.0e-6, weight_offset: 1.0}
  - op: rmsnorm_backward
    params: {rows: 37, cols: 101}
  - name: Llama 3 8B
    op: rmsnorm_backward
    dtype: [f32, f16, bf16]
    params: {rows: 8192, cols: 4096}
    pattern: normal
    large: true
  - name: Qwen3 8B queries
    op: rmsnorm_backward
    dtype: bf16
    params: {rows: 4096 * 32, cols: 128, eps: 1.0e-6}
    pattern: normal
    large: true

  - op: layernorm_backward
    dtype: [f32, f16, bf16]
    params: {rows: [3, 67], cols: 768}
    pattern: [normal, shifted, tiny]
  - op: layernorm_backward
    params: {rows: 37, cols: 101}
  - name: GPT-2
    op: layernorm_backward
    dtype: [f32, f16, bf16]
    params: {rows: 32768, cols: 768}
    pattern: normal
    large: true
  - name: GPT-NeoX 20B
    op: layernorm_backward
    dtype: bf16
    params: {rows: 4096, cols: 6144}
    pattern: normal
    large: true

  - op: silu_mul_backward
    dtype: [f32, f16, bf16]
    params: {n: [5, 4099, 14336]}
    pattern: [normal, large]
  - name: Llama 3 8B
    op: silu_mul_backward
    dtype: [f32, f16, bf16]
    params: {n: 2048 * 14336}
    pattern: normal
    large: true

  - op: attention_backward
    dtype: [f32, f16, bf16]
    params: {batch: 1, heads: 4, kv_heads: 2, q_len: [5, 35], kv_len: 67, dim: 64, causal: [0, 1]}
    pattern: [normal, shifted]
  - name: every option
    op: attention_backward
    params: {batch: 2, heads: 2, q_len: 70, kv_len: 70, dim: 80, causal: 1, window: 16, softcap: 50.0, scale: 0.2}
    pattern: peaked
  - name: GPT-2
    op: attention_backward
    dtype: [f32, f16, bf16]
    params: {batch: 4, heads: 12, q_len: 1024, kv_len: 1024, dim: 64, causal: 1}
    pattern: normal
    large: true
  - name: Llama 3 8B
    op: attention_backward
    dtype: bf16
    params: {batch: 1, heads: 32, kv_heads: 8, q_len: 2048, kv_len: 2048, dim: 128, causal: 1}
    pattern: normal
    large: true
  - name: ViT-L/14
    op: attention_backward
    dtype: f16
    params: {batch: 16, heads: 16, q_len: 257, kv_len: 257, dim: 64}
    pattern: normal
    large: true

  - op: embedding_backward
    dtype: [f32, f16, bf16]
    params: {tokens: [1, 67, 700], vocab: 100, dim: 256, padding_idx: [-1, 0]}
  - op: embedding_backward
    params: {tokens: 300, vocab: 50, dim: 37}
    pattern: exact
  - name: GPT-2
    op: embedding_backward
    dtype: [f32, f16, bf16]
    params: {tokens: 32768, vocab: 50257, dim: 768}
    large: true
  - name: Llama 2 7B
    op: embedding_backward
    dtype: bf16
    params: {tokens: 8192, vocab: 32000, dim: 4096, padding_idx: 0}
    large: true

  - op: adamw
    dtype: [f32, f16, bf16]
    params: {n: 4099, step: [1, 700]}
    pattern: [normal, tiny, zeros]
  - name: Llama 3 8B attention weights
    op: adamw
    dtype: [f32, f16, bf16]
    params: {n: 4096 * 4096, lr: 3.0e-4, beta2: 0.95, weight_decay: 0.1, step: 1000}
    pattern: normal
    large: true
