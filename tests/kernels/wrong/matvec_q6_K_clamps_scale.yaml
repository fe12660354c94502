# The scale -128 becomes -127.
# expect: cause=wrong
source: ../right/scaled_blocks.cl
op: matvec_q6_K
entry: matvec
args: a, x, y, m, k
global: m
local: 8
define: {Q6_K: 1, CLAMPS_SCALE: 1}
