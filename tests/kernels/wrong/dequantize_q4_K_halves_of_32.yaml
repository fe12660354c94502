# A byte is taken to hold values j and j + 16, as in q4_0.
# expect: cause=wrong
source: ../right/scaled_blocks.cl
op: dequantize_q4_K
entry: dequantize
args: x, y, n
global: n
local: 8
define: {Q4_K: 1, HALVES_OF_32: 1}
