# A scale that f16 cannot hold becomes 0.
# expect: cause=wrong; pattern=tiny|large
source: ../right/scaled_blocks.cl
op: dequantize_mxfp4
entry: dequantize
args: x, y, n
global: n
local: 8
define: {MXFP4: 1, SCALE_IN_F16: 1}
