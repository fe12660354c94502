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

  - op: paged_attention
    dtype: [f32, f16, bf16]
    params: {seqs: 5, heads: 8, kv_heads: 2, dim: 64, pages: 32, page_size: [1, 16], max_pages: 6, q_max: [1, 5]}
    pattern: peaked
  - op: paged_attention
    dtype: [f32, f16, bf16]
    params: {seqs: 6, heads: 4, kv_heads: 2, dim: 80, pages: 32, page_size: 16, max_pages: 5, q_max: 9,
             min_len: 0, window: 24, softcap: 50.0, has_sinks: 1}
    pattern: normal
  - op: paged_attention
    dtype: bf16
    types: {k: f8e4m3, v: f8e4m3}
    params: {seqs: 5, heads: 8, kv_heads: 2, dim: 64, pages: 32, page_size: 16, max_pages: 6, k_scale: 0.5}
    pattern: normal
  - name: Llama 3 8B decode
    op: paged_attention
    dtype: [f32, f16, bf16]
    params: {seqs: 32, heads: 32, kv_heads: 8, dim: 128, pages: 4096, page_size: 16, max_pages: 128}
    pattern: normal
    large: true
  - name: Llama 3 8B decode, fp8 cache
    op: paged_attention
    dtype: bf16
    types: {k: f8e4m3, v: f8e4m3}
    params: {seqs: 32, heads: 32, kv_heads: 8, dim: 128, pages: 4096, page_size: 16, max_pages: 128}
    pattern: normal
    large: true
  - name: Qwen3 30B-A3B chunked prefill
    op: paged_attention
    dtype: bf16
    params: {seqs: 4, heads: 32, kv_heads: 4, dim: 128, pages: 512, page_size: 16, max_pages: 128, q_max: 256}
    pattern: normal
    large: true
  - name: Gemma 3 27B local decode
    op: paged_attention
    dtype: bf16
    params: {seqs: 16, heads: 32, kv_heads: 16, dim: 128, pages: 2048, page_size: 16, max_pages: 128,
             window: 1024, scale: 1 / sqrt(168)}
    pattern: normal
    large: true
  - name: gpt-oss decode
    op: paged_attention
    dtype: bf16
    params: {seqs: 64, heads: 64, kv_heads: 8, dim: 64, pages: 4096, page_size: 16, max_pages: 64,
             window: [0, 128], has_sinks: 1}
    pattern: normal
    large: true

  - op: mla_decode
    dtype: [f32, f16, bf16]
    params: {seqs: 3, heads: [1, 5], dim: 512, rope_dim: 64, pages: 9, page_size: [1, 7, 32], max_pages: 3}
    pattern: peaked
  - name: DeepSeek-V3 decode
    op: mla_decode
    dtype: [f32, f16, bf16]
    params: {seqs: 16, heads: [16, 128], dim: 512, rope_dim: 64, pages: 512, page_size: 64, max_pages: 32}
    pattern: normal
    large: true

  - op: kv_append
    dtype: [f32, f16, bf16]
    params: {tokens: [1, 37], kv_heads: 3, dim: [5, 64, 80], pages: 9, page_size: 16}
  - op: kv_append
    dtype: bf16
    types: {k: f8e4m3, v: f8e4m3}
    params: {tokens: 37, kv_heads: 2, dim: 64, pages: 9, page_size: 16, k_scale: 0.25}
    pattern: outliers
  - name: Llama 3 8B
    op: kv_append
    dtype: [f32, f16, bf16]
    params: {tokens: [64, 4096], kv_heads: 8, dim: 128, pages: 512, page_size: 16}
    large: true
  - name: Llama 3 8B, fp8 cache
    op: kv_append
    dtype: bf16
    types: {k: f8e4m3, v: f8e4m3}
    params: {tokens: 4096, kv_heads: 8, dim: 128, pages: 512, page_size: 16, k_scale: 0.25}
    large: true

  - op: merge_attention
    dtype: [f32, f16, bf16]
    params: {tokens: 9, heads: 7, dim: [5, 64, 128]}
    pattern: [normal, shifted]
  - name: DeepSeek-V3 chunked prefill
    op: merge_attention
    dtype: [f32, f16, bf16]
    params: {tokens: 1024, heads: 128, dim: 128}
    pattern: normal
    large: true

  - op: attention
    params: {batch: 1, heads: 4, kv_heads: 2, q_len: 9, kv_len: 70, dim: 64, causal: 1, window: 33,
             softcap: 50.0, has_sinks: [0, 1]}
    pattern: peaked
  - name: gpt-oss local prefill
    op: attention
    dtype: bf16
    params: {batch: 1, heads: 64, kv_heads: 8, q_len: 1024, kv_len: 1024, dim: 64, causal: 1,
             window: 128, has_sinks: 1}
    pattern: normal
    large: true
  - name: Llama 3.1 8B decode
    op: rope
    dtype: [f32, bf16]
    params: {tokens: 32, heads: 32, dim: 128, theta: 500000.0, llama3_factor: 8.0, has_positions: 1}
  - name: gpt-oss decode
    op: rope
    dtype: [f32, bf16]
    params: {tokens: 32, heads: 64, dim: 64, theta: 150000.0, yarn_factor: 32.0, original_len: 4096,
             yarn_truncate: 0, has_positions: 1}
  - name: Phi-2
    op: rope
    dtype: [f32, f16]
    params: {tokens: 32, heads: 32, dim: 80, rotary_dim: 32}

  - op: quantize_fp8
    dtype: [f32, f16, bf16]
    params: {rows: 9, cols: 1024}
    pattern: [normal, outliers, tiny, zeros, ties]
  - op: quantize_fp8
    dtype: bf16
    params: {rows: 9, cols: 896, group: 128, ue8m0: [0, 1]}
    pattern: ties
  - op: quantize_fp8
    dtype: bf16
    params: {rows: 130, cols: 320, group: [128, 320], group_rows: [128, 130]}
    pattern: outliers
  - name: Llama 3 8B, by token
    op: quantize_fp8
    dtype: [f32, f16, bf16]
    params: {rows: 8192, cols: 4096}
    pattern: normal
    large: true
  - name: Llama 3 8B, by tensor
    op: quantize_fp8
    dtype: bf16
    params: {rows: 8192, cols: 4096, group_rows: 8192}
    pattern: normal
    large: true
  - name: DeepSeek-V3, by group
    op: quantize_fp8
    dtype: bf16
    params: {rows: [64, 4096], cols: 7168, group: 128}
    pattern: normal
    large: true

  - op: matmul_fp8
    dtype: [f32, f16, bf16]
    params: {m: [1, 3], n: 68, k: 256}
  - op: matmul_fp8
    dtype: [f32, f16, bf16]
    params: {m: [1, 35], n: 136, k: 384, group_n: 128, group_k: 128}
    pattern: [normal, exact]
  - name: Llama 3 8B FFN, by row
    op: matmul_fp8
    dtype: [f32, f16, bf16]
    params: {m: [1, 512], n: 14336, k: 4096}
    large: true
  - name: DeepSeek-V3 attention output, by block
    op: matmul_fp8
    dtype: bf16
    params: {m: [1, 64, 512], n: 7168, k: 16384, group_n: 128, group_k: 128}
    large: true

  - op: matmul_w4
    dtype: [f32, f16, bf16]
    params: {m: [1, 3, 35], n: 68, k: 416}
    pattern: [signed, exact]
  - op: matmul_w4
    dtype: f16
    params: {m: 35, n: 72, k: 384, group: 64, packing: [1, 2]}
  - op: matmul_w4
    dtype: f16
    params: {m: 3, n: 72, k: 384, packing: 1, zero_offset: 1, symmetric: 1, act_order: 1}
  - name: Llama 3 8B FFN
    op: matmul_w4
    dtype: [f32, f16, bf16]
    params: {m: [1, 16, 512], n: 14336, k: 4096}
    large: true
  - name: Qwen3 32B FFN, GPTQ and AWQ
    op: matmul_w4
    dtype: f16
    params: {m: [1, 64], n: 5120, k: 25600, packing: [1, 2]}
    large: true

  - op: dequantize_q4_K
    params: {n: [256, 8448]}
    pattern: [signed, tiny, zeros]
  - name: Llama 3 8B FFN
    op: dequantize_q4_K
    params: {n: 58720256}
    large: true
  - op: matvec_q4_K
    params: {m: [1, 67], k: [3328, 4096]}
    pattern: [signed, exact]
  - name: Llama 3 8B FFN
    op: matvec_q4_K
    params: {m: 14336, k: 4096}
    large: true

  - op: dequantize_q6_K
    params: {n: [256, 8448]}
    pattern: [signed, tiny, zeros]
  - name: Qwen3 8B FFN
    op: dequantize_q6_K
    params: {n: 50331648}
    large: true
  - op: matvec_q6_K
    params: {m: [1, 67], k: [3328, 4096]}
    pattern: [signed, exact]
  - name: Qwen3 8B FFN
    op: matvec_q6_K
    params: {m: 4096, k: 12288}
    large: true

  - op: dequantize_mxfp4
    params: {n: [32, 1056]}
    pattern: [signed, tiny, zeros]
  - name: gpt-oss, four experts
    op: dequantize_mxfp4
    params: {n: 66355200}
    large: true
  - op: matvec_mxfp4
    params: {m: [1, 67], k: [2080, 2880]}
    pattern: [signed, exact]
  - name: gpt-oss, four experts
    op: matvec_mxfp4
    params: {m: 23040, k: 2880}
    large: true
