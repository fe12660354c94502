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
