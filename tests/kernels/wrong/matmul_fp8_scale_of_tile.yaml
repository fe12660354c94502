# A tile of 96 columns takes one scale, though it may lie in two blocks of 128.
# expect: cause=wrong
source: ../right/low_precision.tl
op: matmul_fp8
entry: matmul_fp8
args: a, b, a_scales, b_scales, c, m, n, k, group_n, group_k
global: m * n
local: 8
define: {SCALE_OF_TILE: 1}
