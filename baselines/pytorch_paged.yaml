source: pytorch_paged.py
dtype: [f32, f16, bf16]
align: 16
kernels:
  - {op: paged_attention, name: pytorch, entry: paged_attention}
  - {op: mla_decode, name: pytorch, entry: mla_decode}
  - {op: kv_append, name: pytorch, entry: kv_append}
  - {op: merge_attention, name: pytorch, entry: merge_attention}
