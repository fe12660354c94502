description: Repeated launches, many tiny cases, buffers near the limit, and workers that share a device
cases:
  # State that leaks from one launch to the next.
  - op: sum_squares
    params: {n: 4099}
    launches: 10000
    time: false
  - op: softmax
    params: {rows: 1, cols: 65}
    launches: 10000
    time: false
  - op: add
    params: {n: 67}
    launches: 10000
    time: false

  # Many tiny cases.
  - op: add
    params: {n: [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129]}
    time: false
  - op: softmax
    dtype: [f32, f16]
    params: {rows: [1, 2, 3, 5], cols: [1, 2, 3, 7, 31, 33]}
    time: false
  - op: matmul
    params: {m: [1, 2, 3, 5], n: [1, 2, 3, 7], k: [1, 2, 3, 9]}
    time: false

  # Buffers near the limit.
  - op: silu
    params: {n: 1048576}
    fit: n
    time: false
  - op: rmsnorm
    params: {rows: 256, cols: 4096}
    fit: rows
    time: false
  - op: matvec
    params: {m: 256, k: 4096}
    fit: m
    time: false

  # Several workers on one device.
  - op: matmul
    params: {m: 96, n: 128, k: 160}
    workers: 4
    launches: 20
    time: false
  - op: attention
    params: {batch: 1, heads: 4, q_len: 33, kv_len: 65, dim: 64, causal: 1}
    pattern: peaked
    workers: 4
    launches: 20
    time: false
