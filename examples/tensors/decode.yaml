description: One decode step on the tensors that save.py writes into this folder
cases:
  - op: attention
    inputs: {q: q.npy, k: "cache.safetensors:k", v: "cache.safetensors:v"}
    params: {causal: 1}
