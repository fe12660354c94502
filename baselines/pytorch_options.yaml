source: pytorch_options.py
dtype: [f32, f16, bf16]
align: 16
kernels:
  - op: attention
    name: pytorch_eager
    entry: attention
    require: softcap > 0 || has_sinks || base2
  - op: rope
    name: pytorch_options
    entry: rope
    require: rotary_dim < dim || has_positions || linear_factor * llama3_factor * yarn_factor > 1 ||
      mscale != 1
