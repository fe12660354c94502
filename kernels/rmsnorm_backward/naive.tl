/* tlbench
op: rmsnorm_backward
dtype: [f32, f16, bf16]
define: {CENTRED: 0}
let: {any_eps: eps} # rstd holds it
local: 32
launch:
  - entry: by_rows
    args: x, w, dy, rstd, rstd, dx, rows, cols, weight_offset
    groups: min(cdiv(rows, 32), max_groups)
  - entry: by_columns
    args: x, dy, rstd, rstd, dw, dw, rows, cols
    groups: min(cdiv(cols, 32), max_groups)
*/
/* One thread for each row, and then one for each column. */
#include "../shared/norm_backward_naive.inc"
