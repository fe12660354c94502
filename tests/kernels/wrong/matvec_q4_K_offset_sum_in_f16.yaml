# What the minimums take off passes through f16.
# expect: cause=wrong|nan
source: ../right/scaled_blocks.cl
op: matvec_q4_K
entry: matvec
args: a, x, y, m, k
global: m
local: 8
define: {Q4_K: 1, OFFSET_SUM_IN_F16: 1}
