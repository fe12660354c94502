description: RMSNorm, LayerNorm and softmax
cases:
  - op: rmsnorm
    dtype: [f32, f16, bf16]
    params: {rows: [1, 33], cols: [769, 4096]}
    pattern: normal
  - op: rmsnorm
    dtype: [f32, f16, bf16]
    params: {rows: 300, cols: 5}
  - op: rmsnorm
    dtype: [f32, f16, bf16]
    params: {rows: 8, cols: 3584, eps: 1.0e-6}
    pattern: [tiny, outliers]
  - name: Llama 3 8B
    op: rmsnorm
    dtype: [f32, f16, bf16]
    params: {rows: 8192, cols: 4096}
    pattern: normal
    large: true

  - op: layernorm
    dtype: [f32, f16, bf16]
    params: {rows: [1, 33], cols: [769, 4096]}
    pattern: normal
  - op: layernorm
    dtype: [f32, f16, bf16]
    params: {rows: 300, cols: 5}
  - op: layernorm
    dtype: [f32, f16, bf16]
    params: {rows: 8, cols: 3584, eps: 1.0e-6}
    pattern: [tiny, outliers]
  - op: layernorm
    dtype: [f32, f16, bf16]
    params: {rows: 8192, cols: 4096}
    pattern: normal
    large: true

  - op: softmax
    dtype: [f32, f16, bf16]
    params: {rows: [1, 33], cols: [513, 4096]}
    pattern: normal
  - op: softmax
    dtype: [f32, f16, bf16]
    params: {rows: 300, cols: 5}
  - op: softmax
    dtype: [f32, f16, bf16]
    params: {rows: 6, cols: 8191}
    pattern: [peaked, masked]
  - op: softmax
    dtype: [f32, f16, bf16]
    params: {rows: 8192, cols: 4096}
    pattern: normal
    large: true
  - name: Llama 3 logits
    op: softmax
    params: {rows: 64, cols: 128256}
    pattern: normal
    large: true
