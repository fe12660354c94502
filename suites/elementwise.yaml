description: Additions, products and activations
cases:
  - op: add
    dtype: [f32, f16, bf16]
    params: {n: [1, 1027, 262144]}
    pattern: normal
  - op: add
    dtype: [f32, f16, bf16]
    params: {n: [4096, 65539]}
    pattern: large
  - name: Llama 3 8B FFN, 2048 tokens
    op: add
    dtype: [f32, f16, bf16]
    params: {n: 29360128}
    pattern: normal
    large: true

  - op: mul
    dtype: [f32, f16, bf16]
    params: {n: [1, 1027, 262144]}
    pattern: normal
  - op: mul
    dtype: [f32, f16, bf16]
    params: {n: [4096, 65539]}
    pattern: large
  - name: Llama 3 8B FFN, 2048 tokens
    op: mul
    dtype: [f32, f16, bf16]
    params: {n: 29360128}
    pattern: normal
    large: true

  - op: silu
    dtype: [f32, f16, bf16]
    params: {n: [1, 1027, 262144]}
    pattern: normal
  - op: silu
    dtype: [f32, f16, bf16]
    params: {n: [4096, 65539]}
    pattern: large
  - name: Llama 3 8B FFN, 2048 tokens
    op: silu
    dtype: [f32, f16, bf16]
    params: {n: 29360128}
    pattern: normal
    large: true

  - op: gelu
    dtype: [f32, f16, bf16]
    params: {n: [1, 1027, 262144]}
    pattern: normal
  - op: gelu
    dtype: [f32, f16, bf16]
    params: {n: [4096, 65539]}
    pattern: large
  - name: Llama 3 8B FFN, 2048 tokens
    op: gelu
    dtype: [f32, f16, bf16]
    params: {n: 29360128}
    pattern: normal
    large: true

  - op: silu_mul
    dtype: [f32, f16, bf16]
    params: {n: [1, 1027, 262144]}
    pattern: normal
  - op: silu_mul
    dtype: [f32, f16, bf16]
    params: {n: [4096, 65539]}
    pattern: large
  - name: Llama 3 8B FFN, 2048 tokens
    op: silu_mul
    dtype: [f32, f16, bf16]
    params: {n: 29360128}
    pattern: normal
    large: true
