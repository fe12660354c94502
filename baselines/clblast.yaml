source: clblast.c
backend: opencl
dtype: [f32, f64]
options: -lclblast
kernels:
  - op: matmul
    entry: matmul
    args: a, b, c, i32(m), i32(n), i32(k), trans_a, trans_b, i32(batch)
  - op: matvec
    entry: matvec
    args: a, x, y, i32(m), i32(k)
    zero: y # it multiplies y by beta even where that is 0, so a NaN in y stays
  - op: sum_squares
    entry: sum_squares
    args: x, y, i32(n)
