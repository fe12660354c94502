# The short last group of a row takes its maximum from the next row too.
# expect: cause=wrong
source: ../right/low_precision.tl
op: quantize_fp8
entry: quantize_fp8
dtype: bf16
args: x, y, scales, rows, cols, min(group, cols), eps, scale_ub, ue8m0
global: rows * cdiv(cols, group)
local: 8
define: {RAGGED_GROUP_RUNS_ON: 1}
