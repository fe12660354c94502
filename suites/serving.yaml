description: The ops that serve language models, at real models' sizes
cases:
  - op: topk
    dtype: [f32, f16, bf16]
    params: {rows: 5, cols: [257, 4099], k: [1, 8]}
    pattern: [normal, masked]
  - name: Llama 3 logits
    op: topk
    dtype: [f32, f16, bf16]
    params: {rows: 64, cols: 128256, k: 50}
    pattern: normal
    large: true
  - name: DeepSeek-V3.2 indexer
    op: topk
    params: {rows: 64, cols: 65536, k: 2048}
    pattern: [normal, shifted]
    large: true

  - op: cumsum
    dtype: [f32, f16, bf16]
    params: {rows: 3, cols: [5, 513, 9001], exclusive: [0, 1]}
  - name: Llama 3 probabilities
    op: cumsum
    dtype: [f32, f16, bf16]
    params: {rows: 64, cols: 128256}
    pattern: positive
    large: true

  - op: add_rmsnorm
    dtype: [f32, f16, bf16]
    params: {rows: 9, cols: [5, 769, 4096]}
    pattern: [normal, outliers]
  - name: Gemma 3 27B decode
    op: add_rmsnorm
    dtype: bf16
    params: {rows: 8, cols: 5376, eps: 1.0e-6, weight_offset: 1.0}
  - name: Llama 3 8B
    op: add_rmsnorm
    dtype: [f32, f16, bf16]
    params: {rows: 8192, cols: 4096}
    pattern: normal
    large: true

  - op: embedding
    dtype: [f32, f16, bf16]
    params: {tokens: [1, 67], vocab: 500, dim: [5, 769, 1024]}
  - name: Llama 3.2 1B
    op: embedding
    dtype: [f32, f16, bf16]
    params: {tokens: 8192, vocab: 128256, dim: 2048}
    large: true

  - op: transpose
    dtype: [f32, f16, bf16]
    params: {rows: [1, 64, 131], cols: [37, 256], batch: 3}
  - name: Llama 3 8B feed-forward weights
    op: transpose
    dtype: [f32, f16, bf16]
    params: {rows: 14336, cols: 4096}
    large: true

  - op: sample
    dtype: [f32, f16, bf16]
    params: {rows: 33, vocab: 257, temperature: 0.7, top_k: [0, 20], top_p: [0.9, 1.0], sorted: [0, 1]}
    pattern: normal
  - name: Qwen3
    op: sample
    dtype: [f32, f16, bf16]
    params: {rows: 64, vocab: 151936, temperature: 0.6, top_k: 20, top_p: 0.95}
    pattern: normal
    large: true
  - name: Llama 3
    op: sample
    params: {rows: 64, vocab: 128256, temperature: 0.6, top_p: 0.9}
    pattern: normal
    large: true

  - name: Mixtral
    op: moe_route
    dtype: [f32, f16, bf16]
    params: {tokens: [1, 67], experts: 8, k: 2}
    pattern: [normal, large]
  - name: gpt-oss 120B
    op: moe_route
    dtype: [f32, f16, bf16]
    params: {tokens: 33, experts: 128, k: 4}
    pattern: [normal, zeros]
  - name: DeepSeek-V3
    op: moe_route
    dtype: [f32, bf16]
    params: {tokens: 33, experts: 256, k: 8, sigmoid: 1, biased: 1, expert_groups: 8, scale: 2.5}
    pattern: normal
  - name: Qwen3 30B-A3B prefill
    op: moe_route
    dtype: [f32, f16, bf16]
    params: {tokens: 8192, experts: 128, k: 8}
    pattern: normal
    large: true

  - op: grouped_matmul
    dtype: [f32, f16, bf16]
    params: {m: [3, 67, 300], n: 68, k: [50, 128], experts: 8}
  - name: Qwen3 30B-A3B decode
    op: grouped_matmul
    dtype: [f32, f16, bf16]
    params: {m: 256, n: 1536, k: 2048, experts: 128}
    large: true
  - name: Mixtral prefill
    op: grouped_matmul
    dtype: bf16
    params: {m: 2048, n: 14336, k: 4096, experts: 8}
    large: true
