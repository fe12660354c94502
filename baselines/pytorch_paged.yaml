source: pytorch_paged.py
dtype: [f32, f16, bf16]
align: 16
kernels:
  # These two loop over the sequences in Python.
  - {op: paged_attention, name: pytorch, entry: paged_attention, require: seqs <= 4096}
  - {op: mla_decode, name: pytorch, entry: mla_decode, require: seqs <= 4096}
  - op: paged_attention
    name: pytorch_flash
    entry: flash_paged_attention
    backend: cuda
    dtype: [f16, bf16]
    require:
      - cuda_arch >= 80 && dim <= 256 && dim % 8 == 0 && max(seqs, heads) < 65536
      - seqs * max_pages * page_size * kv_heads * dim < 1 << 31
  - op: mla_decode
    name: pytorch_batched
    entry: batched_mla_decode
    backend: cuda
    dtype: [f16, bf16]
    require: seqs * max_pages * page_size * max(heads, dim + rope_dim) < 1 << 31
  - {op: kv_append, name: pytorch, entry: kv_append}
  - {op: merge_attention, name: pytorch, entry: merge_attention}
