/* tlbench
op: rmsnorm_backward
dtype: [f32, f16, bf16]
define: {CENTRED: 0, ALIGNED: cols * dtype_size % 16 == 0}
let:
  any_eps: eps # rstd holds it
  chunks: cdiv(cols * dtype_size, 16)
  padded: chunks * 16 / dtype_size
  bands: min(cdiv(rows, 4), cdiv(1024 * compute_units, chunks))
scratch: {partial: "f32[bands * (1 + CENTRED) * padded + 4 * rows]"}
align: 16
launch:
  - entry: find_means
    args: x, w, dy, rstd, rstd, partial, rows, cols, weight_offset, bands
    groups: min(rows, max_groups)
    local: "chunks <= 128 ? 32 : 256"
  - entry: by_bands
    args: x, w, dy, dx, partial, rows, cols, weight_offset, bands
    groups: min(cdiv(bands * chunks, 128), max_groups)
    local: 128
  - entry: join_bands
    args: partial, dw, dw, bands, cols
    groups: min(cdiv((1 + CENTRED) * padded, 32), max_groups)
    local: 256
*/
/* For rows of any length, which it reads twice. */
#include "../shared/norm_backward_parallel.inc"
