# The scale -128 becomes -127.
# expect: cause=wrong
source: ../right/scaled_blocks.cl
op: dequantize_q6_K
entry: dequantize
args: x, y, n
global: n
local: 8
define: {Q6_K: 1, CLAMPS_SCALE: 1}
