# A short last group gets the scale and the zero point of the one before.
# expect: cause=wrong
source: ../right/low_precision.tl
op: matmul_w4
entry: matmul_w4
dtype: f16
args: x, w, scales, zero_points, y, m, n, k, group, packing, zero_offset
global: m * n
require: packing >= 1
local: 8
define: {RAGGED_GROUP_JOINS_LAST: 1}
