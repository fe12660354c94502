description: The cases of the table on serving in docs/kernels.md
cases:
  - op: paged_attention
    dtype: bf16
    params: {seqs: 32, heads: 32, kv_heads: 8, dim: 128, pages: 4096, page_size: 16, max_pages: 128}
    pattern: normal
    large: true
  - op: paged_attention
    dtype: bf16
    params: {seqs: 64, heads: 32, kv_heads: 8, dim: 128, pages: 12288, page_size: 16, max_pages: 192}
    pattern: normal
    large: true
  - op: paged_attention
    dtype: bf16
    types: {k: f8e4m3, v: f8e4m3}
    params: {seqs: 32, heads: 32, kv_heads: 8, dim: 128, pages: 4096, page_size: 16, max_pages: 128}
    pattern: normal
    large: true
  - op: paged_attention
    dtype: bf16
    params: {seqs: 64, heads: 64, kv_heads: 8, dim: 64, pages: 4096, page_size: 16, max_pages: 64, has_sinks: 1}
    pattern: normal
    large: true
  - op: paged_attention
    dtype: bf16
    params: {seqs: 4, heads: 32, kv_heads: 4, dim: 128, pages: 512, page_size: 16, max_pages: 128, q_max: 256}
    pattern: normal
    large: true
  - op: mla_decode
    dtype: bf16
    params: {seqs: 16, heads: [16, 128], dim: 512, rope_dim: 64, pages: 512, page_size: 64, max_pages: 32}
    pattern: normal
    large: true
  - op: mla_decode
    dtype: bf16
    params: {seqs: 128, heads: 16, dim: 512, rope_dim: 64, pages: 8192, page_size: 64, max_pages: 64}
    pattern: normal
    large: true
  - {op: grouped_matmul, dtype: bf16, params: {m: 256, n: 1536, k: 2048, experts: 128}, large: true}
  - {op: grouped_matmul, dtype: bf16, params: {m: 2048, n: 4096, k: 4096, experts: 8}, large: true}
  - {op: matmul_fp8, dtype: bf16, params: {m: [1, 512], n: 14336, k: 4096}, large: true}
  - {op: matmul_fp8, dtype: bf16, params: {m: 2048, n: 4096, k: 2048, group_n: 128, group_k: 128}, large: true}
  - {op: matmul_w4, dtype: bf16, params: {m: [1, 16, 64], n: 14336, k: 4096}, large: true}
  - {op: matmul_w4, dtype: bf16, params: {m: 16, n: 4096, k: 14336}, large: true}
  - {op: matmul_w4, dtype: bf16, params: {m: 1, n: 28672, k: 8192}, large: true}
  - {op: topk, dtype: bf16, params: {rows: [1, 64], cols: 128256, k: 50}, pattern: normal, large: true}
  - {op: topk, params: {rows: 64, cols: 65536, k: 2048}, pattern: normal, large: true}
  - op: sample
    dtype: bf16
    params: {rows: 64, vocab: 151936, temperature: 0.6, top_k: 20, top_p: 0.95}
    pattern: normal
    large: true
  - {op: sample, params: {rows: 64, vocab: 128256, temperature: 0.6, top_p: [0.9, 1.0]}, pattern: normal, large: true}
