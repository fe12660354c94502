source: pytorch_training.py
dtype: [f32, f16, bf16]
align: 16
kernels:
  # On the CPU it adds the equal gradients of label smoothing one by one, and long rows drift.
  - op: cross_entropy
    name: pytorch
    entry: cross_entropy
    let: {any_labels: has_ignored}
    require: cuda_arch > 0 || label_smoothing == 0 || vocab <= 4096
  - {op: rmsnorm_backward, name: pytorch, entry: rmsnorm_backward, returns: dw}
  - {op: rmsnorm_backward, name: pytorch_fused, entry: fused_rmsnorm_backward, returns: dw, backend: cuda}
  - {op: layernorm_backward, name: pytorch, entry: layernorm_backward, returns: [dw, dbias]}
  - {op: silu_mul_backward, name: pytorch, entry: silu_mul_backward}
  - {op: embedding_backward, name: pytorch, entry: embedding_backward}
  - {op: adamw, name: pytorch, entry: adamw}
  - {op: attention_backward, name: pytorch, entry: attention_backward}
  - op: attention_backward
    name: pytorch_flash
    entry: flash_backward
    backend: cuda
    dtype: [f16, bf16]
    require: dim <= 256 && dim % 8 == 0 && max(batch, heads) < 65536 && kv_len > 1
  # Its causal mask lines the first query up with the first key.
  - op: attention_backward
    name: pytorch_cudnn
    entry: cudnn_backward
    backend: cuda
    dtype: [f16, bf16]
    require:
      - dim <= 128 && dim % 8 == 0 && min(q_len, kv_len) > 1 && max(batch, heads) < 65536
      - causal == 0 || q_len == kv_len
