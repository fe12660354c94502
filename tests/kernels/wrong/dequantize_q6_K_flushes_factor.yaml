# A subnormal factor becomes 0. Real q6_K tensors are full of those.
# expect: cause=wrong; pattern=tiny
source: ../right/scaled_blocks.cl
op: dequantize_q6_K
entry: dequantize
args: x, y, n
global: n
local: 8
define: {Q6_K: 1, FLUSHES_FACTOR: 1}
