# A block whose scales' factor is 0 is taken for zeros, though it has minimums.
# expect: cause=wrong; pattern=zeros
source: ../right/scaled_blocks.cl
op: dequantize_q4_K
entry: dequantize
args: x, y, n
global: n
local: 8
define: {Q4_K: 1, ZERO_FACTOR_IS_EMPTY: 1}
