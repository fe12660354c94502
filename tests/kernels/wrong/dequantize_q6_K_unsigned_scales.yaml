# The scales are read as unsigned bytes, as a plain char is on Arm.
# expect: cause=wrong
source: ../right/scaled_blocks.cl
op: dequantize_q6_K
entry: dequantize
args: x, y, n
global: n
local: 8
define: {Q6_K: 1, UNSIGNED_SCALES: 1}
