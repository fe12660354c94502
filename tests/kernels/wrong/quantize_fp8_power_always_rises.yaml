# A scale that is a power of two already is doubled.
# expect: cause=wrong
source: ../right/low_precision.tl
op: quantize_fp8
entry: quantize_fp8
dtype: bf16
args: x, y, scales, rows, cols, min(group, cols), eps, scale_ub, ue8m0
global: rows * cdiv(cols, group)
local: 8
define: {POWER_ALWAYS_RISES: 1}
