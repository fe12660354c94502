# Long rows are taken two blocks at a time, and an odd last block is lost.
# expect: cause=wrong
source: ../right/scaled_blocks.cl
op: matvec_q4_K
entry: matvec
args: a, x, y, m, k
global: m
local: 8
define: {Q4_K: 1, BLOCKS_IN_PAIRS: 1}
