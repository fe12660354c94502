source: scaled_blocks.cl
local: 8
kernels:
  - op: dequantize_q4_K
    name: dequantize_q4_K
    entry: dequantize
    args: x, y, n
    global: n
    require: n <= 32768
    define: {Q4_K: 1}
  - op: matvec_q4_K
    name: matvec_q4_K
    entry: matvec
    args: a, x, y, m, k
    global: m
    require: m * k <= 65536
    define: {Q4_K: 1}
  - op: dequantize_q6_K
    name: dequantize_q6_K
    entry: dequantize
    args: x, y, n
    global: n
    require: n <= 32768
    define: {Q6_K: 1}
  - op: matvec_q6_K
    name: matvec_q6_K
    entry: matvec
    args: a, x, y, m, k
    global: m
    require: m * k <= 65536
    define: {Q6_K: 1}
  - op: dequantize_mxfp4
    name: dequantize_mxfp4
    entry: dequantize
    args: x, y, n
    global: n
    require: n <= 32768
    define: {MXFP4: 1}
  - op: matvec_mxfp4
    name: matvec_mxfp4
    entry: matvec
    args: a, x, y, m, k
    global: m
    require: m * k <= 65536
    define: {MXFP4: 1}
