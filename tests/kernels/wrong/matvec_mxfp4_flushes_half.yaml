# The subnormal code, 0.5, becomes 0.
# expect: cause=wrong
source: ../right/scaled_blocks.cl
op: matvec_mxfp4
entry: matvec
args: a, x, y, m, k
global: m
local: 8
define: {MXFP4: 1, FLUSHES_HALF: 1}
