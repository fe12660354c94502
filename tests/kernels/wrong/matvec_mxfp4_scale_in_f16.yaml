# A scale that f16 cannot hold becomes 0.
# expect: cause=wrong; pattern=tiny
source: ../right/scaled_blocks.cl
op: matvec_mxfp4
entry: matvec
args: a, x, y, m, k
global: m
local: 8
define: {MXFP4: 1, SCALE_IN_F16: 1}
