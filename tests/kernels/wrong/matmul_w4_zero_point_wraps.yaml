# Zero points are kept less 1 in four bits, so 0 becomes 16.
# expect: cause=wrong
source: ../right/low_precision.tl
op: matmul_w4
entry: matmul_w4
dtype: f16
args: x, w, scales, zero_points, y, m, n, k, group, packing, zero_offset
global: m * n
require: packing >= 1
local: 8
define: {ZERO_POINT_WRAPS: 1}
