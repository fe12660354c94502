description: The Futhark examples, at sizes that a CPU finishes quickly
cases:
  - op: sum_squares
    params: {n: 4194304}
  - op: matmul_bias_relu_sum
    params: {m: 256, n: 256, k: 256}
