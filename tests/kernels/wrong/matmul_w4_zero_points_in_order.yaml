# AWQ's order is undone for the codes, but not for the zero points.
# expect: cause=wrong
source: ../right/low_precision.tl
op: matmul_w4
entry: matmul_w4
dtype: f16
args: x, w, scales, zero_points, y, m, n, k, group, packing, zero_offset
global: m * n
require: packing >= 1
local: 8
define: {ZERO_POINTS_IN_ORDER: 1}
