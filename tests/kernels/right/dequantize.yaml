# A list of kernels that share a source and most of a header.
source: dequantize.cl
args: x, y
groups: n / 32
local: 32
kernels:
  - {op: dequantize_q8_0, entry: from_q8_0}
  - {op: dequantize_q4_0, entry: from_q4_0}
