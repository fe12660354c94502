# Halving the exponent 0 of a block of zeros gives an infinite scale.
# expect: cause=nan; pattern=zeros
source: ../right/scaled_blocks.cl
op: dequantize_mxfp4
entry: dequantize
args: x, y, n
global: n
local: 8
define: {MXFP4: 1, EXPONENT_UNDERFLOWS: 1}
