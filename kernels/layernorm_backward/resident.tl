/* tlbench
op: layernorm_backward
dtype: [f32, f16, bf16]
define:
  CENTRED: 1
  ALIGNED: cols * dtype_size % 16 == 0
  TEAM: "threads <= 32 ? max(pow2(threads), min(pow2(chunks), 8)) : 64 * cdiv(threads, 64)"
  HELD: cdiv(chunks, TEAM)
  WG: "TEAM <= 128 ? 256 : TEAM"
let:
  any_eps: eps # rstd holds it
  chunks: cdiv(cols * dtype_size, 16)
  padded: chunks * 16 / dtype_size
  threads: cdiv(cols, 16)
  blocks: cdiv(rows, WG / TEAM)
  # More groups hide more latency, but each writes a row of sums.
  FILL: 512
  group_count: min(min(blocks, compute_units * max(1, FILL / WG)), max(compute_units, blocks / 8))
require: WG <= min(max_local, 1024)
scratch: {partial: "f32[group_count * (1 + CENTRED) * padded]"}
align: 16
launch:
  - entry: by_bands
    args: x, w, dy, rstd, mean, dx, partial, rows, cols, 0.0
    groups: group_count
    local: WG
  - entry: join_bands
    args: partial, dw, dbias, group_count, cols
    groups: min(cdiv((1 + CENTRED) * padded, 32), max_groups)
    local: 256
*/
/* A row stays in registers, so it is read once. Short rows share a group. */
#include "../shared/norm_backward_resident.inc"
