# Made by scripts/generate-models-suite.
description: The layers of 13 language, vision and speech models, at many batch sizes
uncovered:
  - cases of over 8e+10 operations or 9e+07 elements
  - paged caches, sliding windows, quantised weights, and uneven loads on experts
cases:
  - name: "Llama 3.1 8B decode 1 x 32768: attention"
    op: attention
    dtype: bf16
    params: {batch: 1, heads: 32, kv_heads: 8, q_len: 1, kv_len: 32768, dim: 128, causal: 1}
    large: true
  - name: "Llama 3.1 8B decode 1 x 32768: q, k and v"
    op: matvec
    dtype: bf16
    params: {m: 6144, k: 4096}
    large: true
  - name: "Llama 3.1 8B decode 1 x 32768: residual"
    op: add
    dtype: bf16
    params: {n: 4096}
  - name: "Llama 3.1 8B decode 1 x 32768: down"
    op: matvec
    dtype: bf16
    params: {m: 4096, k: 14336}
    large: true
  - name: "Llama 3.1 8B decode 4 x 512: attention"
    op: attention
    dtype: bf16
    params: {batch: 4, heads: 32, kv_heads: 8, q_len: 1, kv_len: 512, dim: 128, causal: 1}
    large: true
  - name: "Llama 3.1 8B decode 4 x 512: rotation"
    op: rope
    dtype: bf16
    params: {tokens: 1, heads: 128, dim: 128, pos: 511, theta: 500000.0}
  - name: "Llama 3.1 8B decode 4 x 512: up"
    op: matmul
    dtype: bf16
    params: {m: 4, n: 14336, k: 4096, trans_b: 1, batch: 1}
    large: true
  - name: "Llama 3.1 8B prefill 1 x 2048: attention"
    op: attention
    dtype: bf16
    params: {batch: 1, heads: 32, kv_heads: 8, q_len: 2048, kv_len: 2048, dim: 128, causal: 1}
    large: true
  - name: "Llama 3.1 8B prefill 1 x 2048: norm"
    op: rmsnorm
    dtype: bf16
    params: {rows: 2048, cols: 4096}
    large: true
  - name: "Llama 3.1 8B prefill 1 x 2048: attention output"
    op: matmul
    dtype: bf16
    params: {m: 2048, n: 4096, k: 4096, trans_b: 1, batch: 1}
    large: true
  - name: "Llama 3.1 8B prefill 1 x 2048: activation"
    op: silu_mul
    dtype: bf16
    params: {n: 29360128}
    large: true
  - name: "Llama 3.1 8B prefill 1 x 2048: probabilities"
    op: softmax
    dtype: bf16
    params: {rows: 1, cols: 128256}
  - name: "Llama 3.1 8B prefill 1 x 128: attention"
    op: attention
    dtype: bf16
    params: {batch: 1, heads: 32, kv_heads: 8, q_len: 128, kv_len: 128, dim: 128, causal: 1}
    large: true
  - name: "Llama 3.1 8B prefill 1 x 128: q, k and v"
    op: matmul
    dtype: bf16
    params: {m: 128, n: 6144, k: 4096, trans_b: 1, batch: 1}
    large: true
  - name: "Llama 3.1 8B prefill 1 x 128: residual"
    op: add
    dtype: bf16
    params: {n: 524288}
  - name: "Llama 3.1 8B prefill 1 x 128: down"
    op: matmul
    dtype: bf16
    params: {m: 128, n: 4096, k: 14336, trans_b: 1, batch: 1}
    large: true
  - name: "Llama 3.2 1B decode 16 x 2048: attention"
    op: attention
    dtype: bf16
    params: {batch: 16, heads: 32, kv_heads: 8, q_len: 1, kv_len: 2048, dim: 64, causal: 1}
    large: true
  - name: "Llama 3.2 1B decode 16 x 2048: rotation"
    op: rope
    dtype: bf16
    params: {tokens: 1, heads: 512, dim: 64, pos: 2047, theta: 500000.0}
  - name: "Llama 3.2 1B decode 16 x 2048: up"
    op: matmul
    dtype: bf16
    params: {m: 16, n: 8192, k: 2048, trans_b: 1, batch: 1}
    large: true
  - name: "Llama 3.2 1B decode 1 x 128: attention"
    op: attention
    dtype: bf16
    params: {batch: 1, heads: 32, kv_heads: 8, q_len: 1, kv_len: 128, dim: 64, causal: 1}
  - name: "Llama 3.2 1B decode 1 x 128: norm"
    op: rmsnorm
    dtype: bf16
    params: {rows: 1, cols: 2048}
  - name: "Llama 3.2 1B decode 1 x 128: attention output"
    op: matvec
    dtype: bf16
    params: {m: 2048, k: 2048}
    large: true
  - name: "Llama 3.2 1B decode 1 x 128: activation"
    op: silu_mul
    dtype: bf16
    params: {n: 8192}
  - name: "Llama 3.2 1B prefill 1 x 512 after 3584: attention"
    op: attention
    dtype: bf16
    params: {batch: 1, heads: 32, kv_heads: 8, q_len: 512, kv_len: 4096, dim: 64, causal: 1}
    large: true
  - name: "Llama 3.2 1B prefill 1 x 512 after 3584: q, k and v"
    op: matmul
    dtype: bf16
    params: {m: 512, n: 3072, k: 2048, trans_b: 1, batch: 1}
    large: true
  - name: "Llama 3.2 1B prefill 1 x 512 after 3584: residual"
    op: add
    dtype: bf16
    params: {n: 1048576}
  - name: "Llama 3.2 1B prefill 1 x 512 after 3584: down"
    op: matmul
    dtype: bf16
    params: {m: 512, n: 2048, k: 8192, trans_b: 1, batch: 1}
    large: true
  - name: "Llama 3.2 1B prefill 4 x 512: attention"
    op: attention
    dtype: bf16
    params: {batch: 4, heads: 32, kv_heads: 8, q_len: 512, kv_len: 512, dim: 64, causal: 1}
    large: true
  - name: "Llama 3.2 1B prefill 4 x 512: rotation"
    op: rope
    dtype: bf16
    params: {tokens: 512, heads: 128, dim: 64, pos: 0, theta: 500000.0}
    large: true
  - name: "Llama 3.2 1B prefill 4 x 512: up"
    op: matmul
    dtype: bf16
    params: {m: 2048, n: 8192, k: 2048, trans_b: 1, batch: 1}
    large: true
  - name: "Qwen2.5 7B decode 64 x 512: attention"
    op: attention
    dtype: bf16
    params: {batch: 64, heads: 28, kv_heads: 4, q_len: 1, kv_len: 512, dim: 128, causal: 1}
    large: true
  - name: "Qwen2.5 7B decode 64 x 512: norm"
    op: rmsnorm
    dtype: bf16
    params: {rows: 64, cols: 3584}
  - name: "Qwen2.5 7B decode 64 x 512: attention output"
    op: matmul
    dtype: bf16
    params: {m: 64, n: 3584, k: 3584, trans_b: 1, batch: 1}
    large: true
  - name: "Qwen2.5 7B decode 64 x 512: activation"
    op: silu_mul
    dtype: bf16
    params: {n: 1212416}
  - name: "Qwen2.5 7B decode 64 x 512: probabilities"
    op: softmax
    dtype: bf16
    params: {rows: 64, cols: 152064}
    large: true
  - name: "Qwen2.5 7B decode 8 x 4096: attention"
    op: attention
    dtype: bf16
    params: {batch: 8, heads: 28, kv_heads: 4, q_len: 1, kv_len: 4096, dim: 128, causal: 1}
    large: true
  - name: "Qwen2.5 7B decode 8 x 4096: q, k and v"
    op: dense
    dtype: bf16
    params: {m: 8, n: 4608, k: 3584}
    large: true
  - name: "Qwen2.5 7B decode 8 x 4096: residual"
    op: add
    dtype: bf16
    params: {n: 28672}
  - name: "Qwen2.5 7B decode 8 x 4096: down"
    op: matmul
    dtype: bf16
    params: {m: 8, n: 3584, k: 18944, trans_b: 1, batch: 1}
    large: true
  - name: "Qwen2.5 7B prefill 1 x 1000: attention"
    op: attention
    dtype: bf16
    params: {batch: 1, heads: 28, kv_heads: 4, q_len: 1000, kv_len: 1000, dim: 128, causal: 1}
    large: true
  - name: "Qwen2.5 7B prefill 1 x 1000: rotation"
    op: rope
    dtype: bf16
    params: {tokens: 1000, heads: 28, dim: 128, pos: 0, theta: 1000000.0}
    large: true
  - name: "Qwen2.5 7B prefill 1 x 128 after 16256: attention"
    op: attention
    dtype: bf16
    params: {batch: 1, heads: 28, kv_heads: 4, q_len: 128, kv_len: 16384, dim: 128, causal: 1}
    large: true
  - name: "Qwen2.5 7B prefill 1 x 128 after 16256: norm"
    op: rmsnorm
    dtype: bf16
    params: {rows: 128, cols: 3584}
  - name: "Qwen2.5 7B prefill 1 x 128 after 16256: attention output"
    op: matmul
    dtype: bf16
    params: {m: 128, n: 3584, k: 3584, trans_b: 1, batch: 1}
    large: true
  - name: "Qwen2.5 7B prefill 1 x 128 after 16256: activation"
    op: silu_mul
    dtype: bf16
    params: {n: 2424832}
    large: true
  - name: "Qwen2.5 7B prefill 1 x 128 after 16256: probabilities"
    op: softmax
    dtype: bf16
    params: {rows: 1, cols: 152064}
  - name: "Llama 2 7B decode 64 x 128: attention"
    op: attention
    dtype: f16
    params: {batch: 64, heads: 32, kv_heads: 32, q_len: 1, kv_len: 128, dim: 128, causal: 1}
    large: true
  - name: "Llama 2 7B decode 64 x 128: q, k and v"
    op: matmul
    dtype: f16
    params: {m: 64, n: 12288, k: 4096, trans_b: 1, batch: 1}
    large: true
  - name: "Llama 2 7B decode 64 x 128: residual"
    op: add
    dtype: f16
    params: {n: 262144}
  - name: "Llama 2 7B decode 64 x 128: down"
    op: matmul
    dtype: f16
    params: {m: 64, n: 4096, k: 11008, trans_b: 1, batch: 1}
    large: true
  - name: "Llama 2 7B decode 1 x 4096: attention"
    op: attention
    dtype: f16
    params: {batch: 1, heads: 32, kv_heads: 32, q_len: 1, kv_len: 4096, dim: 128, causal: 1}
    large: true
  - name: "Llama 2 7B decode 1 x 4096: rotation"
    op: rope
    dtype: f16
    params: {tokens: 1, heads: 32, dim: 128, pos: 4095, theta: 10000.0}
  - name: "Llama 2 7B decode 1 x 4096: up"
    op: matvec
    dtype: f16
    params: {m: 11008, k: 4096}
    large: true
  - name: "Llama 2 7B prefill 16 x 128: attention"
    op: attention
    dtype: f16
    params: {batch: 16, heads: 32, kv_heads: 32, q_len: 128, kv_len: 128, dim: 128, causal: 1}
    large: true
  - name: "Llama 2 7B prefill 16 x 128: norm"
    op: rmsnorm
    dtype: f16
    params: {rows: 2048, cols: 4096}
    large: true
  - name: "Llama 2 7B prefill 16 x 128: attention output"
    op: matmul
    dtype: f16
    params: {m: 2048, n: 4096, k: 4096, trans_b: 1, batch: 1}
    large: true
  - name: "Llama 2 7B prefill 16 x 128: activation"
    op: silu_mul
    dtype: f16
    params: {n: 22544384}
    large: true
  - name: "Llama 2 7B prefill 16 x 128: probabilities"
    op: softmax
    dtype: f16
    params: {rows: 16, cols: 32000}
  - name: "Llama 2 7B prefill 1 x 2048: attention"
    op: attention
    dtype: f16
    params: {batch: 1, heads: 32, kv_heads: 32, q_len: 2048, kv_len: 2048, dim: 128, causal: 1}
    large: true
  - name: "Llama 2 7B prefill 1 x 2048: residual"
    op: add
    dtype: f16
    params: {n: 8388608}
    large: true
  - name: "Gemma 2 2B decode 32 x 1024: attention"
    op: attention
    dtype: bf16
    params: {batch: 32, heads: 8, kv_heads: 4, q_len: 1, kv_len: 1024, dim: 256, causal: 1}
    large: true
  - name: "Gemma 2 2B decode 32 x 1024: rotation"
    op: rope
    dtype: bf16
    params: {tokens: 1, heads: 256, dim: 256, pos: 1023, theta: 10000.0}
  - name: "Gemma 2 2B decode 32 x 1024: up"
    op: matmul
    dtype: bf16
    params: {m: 32, n: 9216, k: 2304, trans_b: 1, batch: 1}
    large: true
  - name: "Gemma 2 2B decode 2 x 8192: attention"
    op: attention
    dtype: bf16
    params: {batch: 2, heads: 8, kv_heads: 4, q_len: 1, kv_len: 8192, dim: 256, causal: 1}
    large: true
  - name: "Gemma 2 2B decode 2 x 8192: norm"
    op: rmsnorm
    dtype: bf16
    params: {rows: 2, cols: 2304}
  - name: "Gemma 2 2B decode 2 x 8192: attention output"
    op: matmul
    dtype: bf16
    params: {m: 2, n: 2304, k: 2048, trans_b: 1, batch: 1}
    large: true
  - name: "Gemma 2 2B decode 2 x 8192: activation"
    op: gelu
    dtype: bf16
    params: {n: 18432}
  - name: "Gemma 2 2B decode 2 x 8192: probabilities"
    op: softmax
    dtype: bf16
    params: {rows: 2, cols: 256000}
  - name: "Gemma 2 2B prefill 1 x 128: attention"
    op: attention
    dtype: bf16
    params: {batch: 1, heads: 8, kv_heads: 4, q_len: 128, kv_len: 128, dim: 256, causal: 1}
  - name: "Gemma 2 2B prefill 1 x 128: q, k and v"
    op: matmul
    dtype: bf16
    params: {m: 128, n: 4096, k: 2304, trans_b: 1, batch: 1}
    large: true
  - name: "Gemma 2 2B prefill 1 x 128: residual"
    op: add
    dtype: bf16
    params: {n: 294912}
  - name: "Gemma 2 2B prefill 1 x 128: down"
    op: matmul
    dtype: bf16
    params: {m: 128, n: 2304, k: 9216, trans_b: 1, batch: 1}
    large: true
  - name: "Gemma 2 2B prefill 1 x 512 after 3584: attention"
    op: attention
    dtype: bf16
    params: {batch: 1, heads: 8, kv_heads: 4, q_len: 512, kv_len: 4096, dim: 256, causal: 1}
    large: true
  - name: "Gemma 2 2B prefill 1 x 512 after 3584: rotation"
    op: rope
    dtype: bf16
    params: {tokens: 512, heads: 8, dim: 256, pos: 3584, theta: 10000.0}
  - name: "Gemma 2 2B prefill 1 x 512 after 3584: up"
    op: matmul
    dtype: bf16
    params: {m: 512, n: 9216, k: 2304, trans_b: 1, batch: 1}
    large: true
  - name: "Phi-3 mini decode 32 x 256: attention"
    op: attention
    dtype: bf16
    params: {batch: 32, heads: 32, kv_heads: 32, q_len: 1, kv_len: 256, dim: 96, causal: 1}
    large: true
  - name: "Phi-3 mini decode 32 x 256: norm"
    op: rmsnorm
    dtype: bf16
    params: {rows: 32, cols: 3072}
  - name: "Phi-3 mini decode 32 x 256: attention output"
    op: matmul
    dtype: bf16
    params: {m: 32, n: 3072, k: 3072, trans_b: 1, batch: 1}
    large: true
  - name: "Phi-3 mini decode 32 x 256: activation"
    op: silu_mul
    dtype: bf16
    params: {n: 262144}
  - name: "Phi-3 mini decode 32 x 256: probabilities"
    op: softmax
    dtype: bf16
    params: {rows: 32, cols: 32064}
  - name: "Phi-3 mini decode 1 x 4096: attention"
    op: attention
    dtype: bf16
    params: {batch: 1, heads: 32, kv_heads: 32, q_len: 1, kv_len: 4096, dim: 96, causal: 1}
    large: true
  - name: "Phi-3 mini decode 1 x 4096: q, k and v"
    op: matvec
    dtype: bf16
    params: {m: 9216, k: 3072}
    large: true
  - name: "Phi-3 mini decode 1 x 4096: residual"
    op: add
    dtype: bf16
    params: {n: 3072}
  - name: "Phi-3 mini decode 1 x 4096: down"
    op: matvec
    dtype: bf16
    params: {m: 3072, k: 8192}
    large: true
  - name: "Phi-3 mini prefill 4 x 512: attention"
    op: attention
    dtype: bf16
    params: {batch: 4, heads: 32, kv_heads: 32, q_len: 512, kv_len: 512, dim: 96, causal: 1}
    large: true
  - name: "Phi-3 mini prefill 4 x 512: rotation"
    op: rope
    dtype: bf16
    params: {tokens: 512, heads: 128, dim: 96, pos: 0, theta: 10000.0}
    large: true
  - name: "Phi-3 mini prefill 1 x 1000: attention"
    op: attention
    dtype: bf16
    params: {batch: 1, heads: 32, kv_heads: 32, q_len: 1000, kv_len: 1000, dim: 96, causal: 1}
    large: true
  - name: "Phi-3 mini prefill 1 x 1000: norm"
    op: rmsnorm
    dtype: bf16
    params: {rows: 1000, cols: 3072}
    large: true
  - name: "Phi-3 mini prefill 1 x 1000: attention output"
    op: matmul
    dtype: bf16
    params: {m: 1000, n: 3072, k: 3072, trans_b: 1, batch: 1}
    large: true
  - name: "Phi-3 mini prefill 1 x 1000: activation"
    op: silu_mul
    dtype: bf16
    params: {n: 8192000}
    large: true
  - name: "Phi-3 mini prefill 1 x 1000: probabilities"
    op: softmax
    dtype: bf16
    params: {rows: 1, cols: 32064}
  - name: "Qwen3 30B-A3B decode 4 x 512: attention"
    op: attention
    dtype: bf16
    params: {batch: 4, heads: 32, kv_heads: 4, q_len: 1, kv_len: 512, dim: 128, causal: 1}
  - name: "Qwen3 30B-A3B decode 4 x 512: q, k and v"
    op: matmul
    dtype: bf16
    params: {m: 4, n: 5120, k: 2048, trans_b: 1, batch: 1}
    large: true
  - name: "Qwen3 30B-A3B decode 4 x 512: attention output"
    op: matmul
    dtype: bf16
    params: {m: 4, n: 2048, k: 4096, trans_b: 1, batch: 1}
    large: true
  - name: "Qwen3 30B-A3B decode 4 x 512: routing"
    op: softmax
    dtype: bf16
    params: {rows: 4, cols: 128}
  - name: "Qwen3 30B-A3B decode 4 x 512: down"
    op: matmul
    dtype: bf16
    params: {m: 1, n: 2048, k: 768, trans_b: 1, batch: 32}
    large: true
  - name: "Qwen3 30B-A3B decode 16 x 2048: attention"
    op: attention
    dtype: bf16
    params: {batch: 16, heads: 32, kv_heads: 4, q_len: 1, kv_len: 2048, dim: 128, causal: 1}
    large: true
  - name: "Qwen3 30B-A3B decode 16 x 2048: q norm"
    op: rmsnorm
    dtype: bf16
    params: {rows: 512, cols: 128}
  - name: "Qwen3 30B-A3B decode 16 x 2048: residual"
    op: add
    dtype: bf16
    params: {n: 32768}
  - name: "Qwen3 30B-A3B decode 16 x 2048: up"
    op: matmul
    dtype: bf16
    params: {m: 1, n: 768, k: 2048, trans_b: 1, batch: 32}
    large: true
  - name: "Qwen3 30B-A3B prefill 1 x 128 after 16256: attention"
    op: attention
    dtype: bf16
    params: {batch: 1, heads: 32, kv_heads: 4, q_len: 128, kv_len: 16384, dim: 128, causal: 1}
    large: true
  - name: "Qwen3 30B-A3B prefill 1 x 128 after 16256: norm"
    op: rmsnorm
    dtype: bf16
    params: {rows: 128, cols: 2048}
  - name: "Qwen3 30B-A3B prefill 1 x 128 after 16256: rotation"
    op: rope
    dtype: bf16
    params: {tokens: 128, heads: 32, dim: 128, pos: 16256, theta: 1000000.0}
  - name: "Qwen3 30B-A3B prefill 1 x 128 after 16256: router"
    op: matmul
    dtype: bf16
    params: {m: 128, n: 128, k: 2048, trans_b: 1, batch: 1}
  - name: "Qwen3 30B-A3B prefill 1 x 128 after 16256: activation"
    op: silu_mul
    dtype: bf16
    params: {n: 196608}
  - name: "Qwen3 30B-A3B prefill 1 x 128 after 16256: probabilities"
    op: softmax
    dtype: bf16
    params: {rows: 1, cols: 151936}
  - name: "Qwen3 30B-A3B prefill 16 x 128: attention"
    op: attention
    dtype: bf16
    params: {batch: 16, heads: 32, kv_heads: 4, q_len: 128, kv_len: 128, dim: 128, causal: 1}
    large: true
  - name: "Qwen3 30B-A3B prefill 16 x 128: q, k and v"
    op: matmul
    dtype: bf16
    params: {m: 2048, n: 5120, k: 2048, trans_b: 1, batch: 1}
    large: true
  - name: "Qwen3 30B-A3B prefill 16 x 128: attention output"
    op: matmul
    dtype: bf16
    params: {m: 2048, n: 2048, k: 4096, trans_b: 1, batch: 1}
    large: true
  - name: "Qwen3 30B-A3B prefill 16 x 128: routing"
    op: softmax
    dtype: bf16
    params: {rows: 2048, cols: 128}
  - name: "Qwen3 30B-A3B prefill 16 x 128: down"
    op: matmul
    dtype: bf16
    params: {m: 128, n: 2048, k: 768, trans_b: 1, batch: 32}
    large: true
  - name: "Mixtral 8x7B decode 1 x 128: attention"
    op: attention
    dtype: bf16
    params: {batch: 1, heads: 32, kv_heads: 8, q_len: 1, kv_len: 128, dim: 128, causal: 1}
  - name: "Mixtral 8x7B decode 1 x 128: rotation"
    op: rope
    dtype: bf16
    params: {tokens: 1, heads: 32, dim: 128, pos: 127, theta: 1000000.0}
  - name: "Mixtral 8x7B decode 1 x 128: router"
    op: matvec
    dtype: bf16
    params: {m: 8, k: 4096}
  - name: "Mixtral 8x7B decode 1 x 128: activation"
    op: silu_mul
    dtype: bf16
    params: {n: 14336}
  - name: "Mixtral 8x7B decode 1 x 128: probabilities"
    op: softmax
    dtype: bf16
    params: {rows: 1, cols: 32000}
  - name: "Mixtral 8x7B decode 64 x 512: attention"
    op: attention
    dtype: bf16
    params: {batch: 64, heads: 32, kv_heads: 8, q_len: 1, kv_len: 512, dim: 128, causal: 1}
    large: true
  - name: "Mixtral 8x7B decode 64 x 512: norm"
    op: rmsnorm
    dtype: bf16
    params: {rows: 64, cols: 4096}
  - name: "Mixtral 8x7B decode 64 x 512: attention output"
    op: matmul
    dtype: bf16
    params: {m: 64, n: 4096, k: 4096, trans_b: 1, batch: 1}
    large: true
  - name: "Mixtral 8x7B decode 64 x 512: routing"
    op: softmax
    dtype: bf16
    params: {rows: 64, cols: 8}
  - name: "Mixtral 8x7B decode 64 x 512: down"
    op: matmul
    dtype: bf16
    params: {m: 16, n: 4096, k: 14336, trans_b: 1, batch: 1}
    large: true
  - name: "Mixtral 8x7B prefill 1 x 2048: residual"
    op: add
    dtype: bf16
    params: {n: 8388608}
    large: true
  - name: "Mixtral 8x7B prefill 1 x 2048: up"
    op: matmul
    dtype: bf16
    params: {m: 512, n: 14336, k: 4096, trans_b: 1, batch: 1}
    large: true
  - name: "Mixtral 8x7B prefill 1 x 128: rotation"
    op: rope
    dtype: bf16
    params: {tokens: 128, heads: 32, dim: 128, pos: 0, theta: 1000000.0}
  - name: "Mixtral 8x7B prefill 1 x 128: router"
    op: matmul
    dtype: bf16
    params: {m: 128, n: 8, k: 4096, trans_b: 1, batch: 1}
  - name: "Mixtral 8x7B prefill 1 x 128: activation"
    op: silu_mul
    dtype: bf16
    params: {n: 458752}
  - name: "GPT-2 decode 8 x 1024: attention"
    op: attention
    dtype: f32
    params: {batch: 8, heads: 12, kv_heads: 12, q_len: 1, kv_len: 1024, dim: 64, causal: 1}
    large: true
  - name: "GPT-2 decode 8 x 1024: norm"
    op: layernorm
    dtype: f32
    params: {rows: 8, cols: 768}
  - name: "GPT-2 decode 8 x 1024: residual"
    op: add
    dtype: f32
    params: {n: 6144}
  - name: "GPT-2 decode 8 x 1024: down"
    op: dense
    dtype: f32
    params: {m: 8, n: 768, k: 3072}
  - name: "GPT-2 decode 256 x 128: attention"
    op: attention
    dtype: f32
    params: {batch: 256, heads: 12, kv_heads: 12, q_len: 1, kv_len: 128, dim: 64, causal: 1}
    large: true
  - name: "GPT-2 decode 256 x 128: q, k and v"
    op: dense
    dtype: f32
    params: {m: 256, n: 2304, k: 768}
    large: true
  - name: "GPT-2 decode 256 x 128: up"
    op: dense
    dtype: f32
    params: {m: 256, n: 3072, k: 768}
    large: true
  - name: "GPT-2 decode 256 x 128: head"
    op: matmul
    dtype: f32
    params: {m: 256, n: 50257, k: 768, trans_b: 1, batch: 1}
    large: true
  - name: "GPT-2 prefill 1 x 512 after 512: attention"
    op: attention
    dtype: f32
    params: {batch: 1, heads: 12, kv_heads: 12, q_len: 512, kv_len: 1024, dim: 64, causal: 1}
    large: true
  - name: "GPT-2 prefill 1 x 512 after 512: attention output"
    op: dense
    dtype: f32
    params: {m: 512, n: 768, k: 768}
    large: true
  - name: "GPT-2 prefill 1 x 512 after 512: activation"
    op: gelu
    dtype: f32
    params: {n: 1572864}
    large: true
  - name: "GPT-2 prefill 1 x 512 after 512: probabilities"
    op: softmax
    dtype: f32
    params: {rows: 1, cols: 50257}
  - name: "GPT-2 prefill 4 x 512: attention"
    op: attention
    dtype: f32
    params: {batch: 4, heads: 12, kv_heads: 12, q_len: 512, kv_len: 512, dim: 64, causal: 1}
    large: true
  - name: "GPT-2 prefill 4 x 512: norm"
    op: layernorm
    dtype: f32
    params: {rows: 2048, cols: 768}
  - name: "GPT-2 prefill 4 x 512: residual"
    op: add
    dtype: f32
    params: {n: 1572864}
    large: true
  - name: "GPT-2 prefill 4 x 512: down"
    op: dense
    dtype: f32
    params: {m: 2048, n: 768, k: 3072}
    large: true
  - name: "ViT-B/16 batch 1: attention"
    op: attention
    dtype: f16
    params: {batch: 1, heads: 12, kv_heads: 12, q_len: 197, kv_len: 197, dim: 64, causal: 0}
    large: true
  - name: "ViT-B/16 batch 1: norm"
    op: layernorm
    dtype: f16
    params: {rows: 197, cols: 768}
  - name: "ViT-B/16 batch 1: residual"
    op: add
    dtype: f16
    params: {n: 151296}
  - name: "ViT-B/16 batch 1: down"
    op: dense
    dtype: f16
    params: {m: 197, n: 768, k: 3072}
    large: true
  - name: "ViT-B/16 batch 64: attention"
    op: attention
    dtype: f16
    params: {batch: 64, heads: 12, kv_heads: 12, q_len: 197, kv_len: 197, dim: 64, causal: 0}
    large: true
  - name: "ViT-B/16 batch 64: q, k and v"
    op: dense
    dtype: f16
    params: {m: 12608, n: 2304, k: 768}
    large: true
  - name: "ViT-B/16 batch 64: up"
    op: dense
    dtype: f16
    params: {m: 12608, n: 3072, k: 768}
    large: true
  - name: "SigLIP so400m batch 1: attention"
    op: attention
    dtype: f16
    params: {batch: 1, heads: 16, kv_heads: 16, q_len: 729, kv_len: 729, dim: 72, causal: 0}
    large: true
  - name: "SigLIP so400m batch 1: patches"
    op: conv2d
    dtype: f16
    params: {batch: 1, height: 384, width: 384, channels: 3, filters: 1152, kh: 14, kw: 14, stride: 14, pad: 0, pad_w: 0}
    large: true
  - name: "SigLIP so400m batch 1: attention output"
    op: dense
    dtype: f16
    params: {m: 729, n: 1152, k: 1152}
    large: true
  - name: "SigLIP so400m batch 1: activation"
    op: gelu
    dtype: f16
    params: {n: 3137616}
    large: true
  - name: "SigLIP so400m batch 8: attention"
    op: attention
    dtype: f16
    params: {batch: 8, heads: 16, kv_heads: 16, q_len: 729, kv_len: 729, dim: 72, causal: 0}
    large: true
  - name: "SigLIP so400m batch 8: norm"
    op: layernorm
    dtype: f16
    params: {rows: 5832, cols: 1152}
    large: true
  - name: "SigLIP so400m batch 8: residual"
    op: add
    dtype: f16
    params: {n: 6718464}
    large: true
  - name: "SigLIP so400m batch 8: down"
    op: dense
    dtype: f16
    params: {m: 5832, n: 1152, k: 4304}
    large: true
  - name: "Whisper large-v3 encoder batch 1: attention"
    op: attention
    dtype: f16
    params: {batch: 1, heads: 20, kv_heads: 20, q_len: 1500, kv_len: 1500, dim: 64, causal: 0}
    large: true
  - name: "Whisper large-v3 encoder batch 1: norm"
    op: layernorm
    dtype: f16
    params: {rows: 1500, cols: 1280}
  - name: "Whisper large-v3 encoder batch 1: residual"
    op: add
    dtype: f16
    params: {n: 1920000}
    large: true
  - name: "Whisper large-v3 encoder batch 1: down"
    op: dense
    dtype: f16
    params: {m: 1500, n: 1280, k: 5120}
    large: true
  - name: "Whisper large-v3 encoder batch 4: attention"
    op: attention
    dtype: f16
    params: {batch: 4, heads: 20, kv_heads: 20, q_len: 1500, kv_len: 1500, dim: 64, causal: 0}
    large: true
  - name: "Whisper large-v3 encoder batch 4: first convolution"
    op: conv2d
    dtype: f16
    params: {batch: 4, height: 1, width: 3000, channels: 128, filters: 1280, kh: 1, kw: 3, stride: 1, pad: 0, pad_w: 1}
    large: true
  - name: "Whisper large-v3 encoder batch 4: q, k and v"
    op: dense
    dtype: f16
    params: {m: 6000, n: 3840, k: 1280}
    large: true
  - name: "Whisper large-v3 encoder batch 4: up"
    op: dense
    dtype: f16
    params: {m: 6000, n: 5120, k: 1280}
    large: true
  - name: "Whisper large-v3 decoder batch 1: cross-attention"
    op: attention
    dtype: f16
    params: {batch: 1, heads: 20, kv_heads: 20, q_len: 1, kv_len: 1500, dim: 64, causal: 0}
  - name: "Whisper large-v3 decoder batch 1: q, k and v"
    op: dense
    dtype: f16
    params: {m: 1, n: 3840, k: 1280}
    large: true
  - name: "Whisper large-v3 decoder batch 1: up"
    op: dense
    dtype: f16
    params: {m: 1, n: 5120, k: 1280}
    large: true
  - name: "Whisper large-v3 decoder batch 1: head"
    op: matvec
    dtype: f16
    params: {m: 51866, k: 1280}
    large: true
  - name: "Whisper large-v3 decoder batch 16: cross-attention"
    op: attention
    dtype: f16
    params: {batch: 16, heads: 20, kv_heads: 20, q_len: 1, kv_len: 1500, dim: 64, causal: 0}
    large: true
  - name: "Whisper large-v3 decoder batch 16: attention output"
    op: dense
    dtype: f16
    params: {m: 16, n: 1280, k: 1280}
  - name: "Whisper large-v3 decoder batch 16: activation"
    op: gelu
    dtype: f16
    params: {n: 81920}
  - name: "Whisper large-v3 decoder batch 16: probabilities"
    op: softmax
    dtype: f16
    params: {rows: 16, cols: 51866}
  - name: "ResNet-50 batch 1: stem"
    op: conv2d
    dtype: f16
    params: {batch: 1, height: 224, width: 224, channels: 3, filters: 64, kh: 7, kw: 7, stride: 2, pad: 3, pad_w: 3}
    large: true
  - name: "ResNet-50 batch 1: stage 1 expand"
    op: conv2d
    dtype: f16
    params: {batch: 1, height: 56, width: 56, channels: 64, filters: 256, kh: 1, kw: 1, stride: 1, pad: 0, pad_w: 0}
    large: true
  - name: "ResNet-50 batch 1: stage 2 3 x 3"
    op: conv2d
    dtype: f16
    params: {batch: 1, height: 28, width: 28, channels: 128, filters: 128, kh: 3, kw: 3, stride: 1, pad: 1, pad_w: 1}
    large: true
  - name: "ResNet-50 batch 1: stage 3 reduce"
    op: conv2d
    dtype: f16
    params: {batch: 1, height: 14, width: 14, channels: 1024, filters: 256, kh: 1, kw: 1, stride: 1, pad: 0, pad_w: 0}
    large: true
  - name: "ResNet-50 batch 1: stage 4 entry"
    op: conv2d
    dtype: f16
    params: {batch: 1, height: 14, width: 14, channels: 512, filters: 512, kh: 3, kw: 3, stride: 2, pad: 1, pad_w: 1}
    large: true
  - name: "ResNet-50 batch 1: stage 4 expand"
    op: conv2d
    dtype: f16
    params: {batch: 1, height: 7, width: 7, channels: 512, filters: 2048, kh: 1, kw: 1, stride: 1, pad: 0, pad_w: 0}
    large: true
  - name: "ResNet-50 batch 64: stage 1 reduce"
    op: conv2d
    dtype: f16
    params: {batch: 64, height: 56, width: 56, channels: 256, filters: 64, kh: 1, kw: 1, stride: 1, pad: 0, pad_w: 0}
    large: true
  - name: "ResNet-50 batch 64: stage 2 entry"
    op: conv2d
    dtype: f16
    params: {batch: 64, height: 56, width: 56, channels: 128, filters: 128, kh: 3, kw: 3, stride: 2, pad: 1, pad_w: 1}
    large: true
  - name: "ResNet-50 batch 64: stage 2 expand"
    op: conv2d
    dtype: f16
    params: {batch: 64, height: 28, width: 28, channels: 128, filters: 512, kh: 1, kw: 1, stride: 1, pad: 0, pad_w: 0}
    large: true
  - name: "ResNet-50 batch 64: stage 3 3 x 3"
    op: conv2d
    dtype: f16
    params: {batch: 64, height: 14, width: 14, channels: 256, filters: 256, kh: 3, kw: 3, stride: 1, pad: 1, pad_w: 1}
    large: true
  - name: "ResNet-50 batch 64: stage 4 reduce"
    op: conv2d
    dtype: f16
    params: {batch: 64, height: 7, width: 7, channels: 2048, filters: 512, kh: 1, kw: 1, stride: 1, pad: 0, pad_w: 0}
    large: true
