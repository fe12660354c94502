/* tlbench
op: layernorm_backward
dtype: [f32, f16, bf16]
define: {CENTRED: 1}
let: {any_eps: eps} # rstd holds it
local: 32
launch:
  - entry: by_rows
    args: x, w, dy, rstd, mean, dx, rows, cols, 0.0
    groups: min(cdiv(rows, 32), max_groups)
  - entry: by_columns
    args: x, dy, rstd, mean, dw, dbias, rows, cols
    groups: min(cdiv(cols, 32), max_groups)
*/
/* One thread for each row, and then one for each column. */
#include "../shared/norm_backward_naive.inc"
