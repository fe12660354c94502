# The rows of b_scales are taken to lack the short last group.
# expect: cause=wrong
source: ../right/low_precision.tl
op: matmul_fp8
entry: matmul_fp8
args: a, b, a_scales, b_scales, c, m, n, k, group_n, group_k
global: m * n
local: 8
define: {WHOLE_GROUPS_IN_PITCH: 1}
