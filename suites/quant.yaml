description: GGUF's q8_0 and q4_0 blocks, and ternary weights
cases:
  - op: quantize_q8_0
    params: {n: [32, 1056, 262144]}
    pattern: normal
  - op: quantize_q8_0
    params: {n: 4096}
    pattern: [exact, zeros, tiny]
  - name: Llama 3 8B FFN weights
    op: quantize_q8_0
    params: {n: 58720256}
    pattern: normal
    large: true

  - op: dequantize_q8_0
    params: {n: [32, 1056, 262144]}
  - op: dequantize_q8_0
    params: {n: 4096}
    pattern: [zeros, tiny]
  - name: Llama 3 8B FFN weights
    op: dequantize_q8_0
    params: {n: 58720256}
    large: true

  - op: matvec_q8_0
    params: {m: [1, 301], k: [96, 4096]}
  - op: matvec_q8_0
    params: {m: 67, k: 1056}
    pattern: [exact, outliers]
  - name: Llama 3 8B FFN
    op: matvec_q8_0
    params: {m: 14336, k: 4096}
    large: true

  - op: quantize_q4_0
    params: {n: [32, 1056, 262144]}
    pattern: normal
  - op: quantize_q4_0
    params: {n: 4096}
    pattern: [exact, zeros, tiny]
  - name: Llama 3 8B FFN weights
    op: quantize_q4_0
    params: {n: 58720256}
    pattern: normal
    large: true

  - op: dequantize_q4_0
    params: {n: [32, 1056, 262144]}
  - op: dequantize_q4_0
    params: {n: 4096}
    pattern: [zeros, tiny]
  - name: Llama 3 8B FFN weights
    op: dequantize_q4_0
    params: {n: 58720256}
    large: true

  - op: matvec_q4_0
    params: {m: [1, 301], k: [96, 4096]}
  - op: matvec_q4_0
    params: {m: 67, k: 1056}
    pattern: [exact, outliers]
  - name: Llama 3 8B FFN
    op: matvec_q4_0
    params: {m: 14336, k: 4096}
    large: true

  - op: matmul_i2s
    params: {m: [1, 35], n: 131, k: [259, 2560]}
  - op: matmul_i2s
    params: {m: 3, n: 4, k: 6912}
    pattern: saturated
  - name: BitNet 2B FFN
    op: matmul_i2s
    params: {m: [1, 512], n: 6912, k: 2560}
    large: true
