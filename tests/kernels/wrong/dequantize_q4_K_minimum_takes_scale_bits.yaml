# The last four minimums get the two high bits of their scales.
# expect: cause=wrong
source: ../right/scaled_blocks.cl
op: dequantize_q4_K
entry: dequantize
args: x, y, n
global: n
local: 8
define: {Q4_K: 1, MINIMUM_TAKES_SCALE_BITS: 1}
