# The high bits of the two middle quarters change places.
# expect: cause=wrong
source: ../right/scaled_blocks.cl
op: matvec_q6_K
entry: matvec
args: a, x, y, m, k
global: m
local: 8
define: {Q6_K: 1, HIGH_BITS_BY_NIBBLE: 1}
