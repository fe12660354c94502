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
