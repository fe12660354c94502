# A subnormal factor of the minimums becomes 0.
# expect: cause=wrong; pattern=tiny
source: ../right/scaled_blocks.cl
op: matvec_q4_K
entry: matvec
args: a, x, y, m, k
global: m
local: 8
define: {Q4_K: 1, FLUSHES_FACTOR: 1}
