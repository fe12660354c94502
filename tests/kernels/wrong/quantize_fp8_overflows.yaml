# What lies beyond scale_ub becomes NaN, as in a conversion that does not saturate.
# expect: cause=nan|wrong
source: ../right/low_precision.tl
op: quantize_fp8
entry: quantize_fp8
dtype: bf16
args: x, y, scales, rows, cols, min(group, cols), eps, scale_ub, ue8m0
global: rows * cdiv(cols, group)
local: 8
define: {OVERFLOWS: 1}
