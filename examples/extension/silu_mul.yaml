op: silu_mul
dtype: [f32, f16]
kernels:
  - name: kernel
    entry: silu_mul_kernel<TLBENCH_T>
    args: gate, up, y, i64(n)
    global: n
    local: 256
  - name: python
    entry: forward
    args: gate, up
