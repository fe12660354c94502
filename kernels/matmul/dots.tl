/* tlbench
op: matmul
dtype: [f32, f16, bf16]
args: a, b, null, c, m, n, k, batch
groups: min(batch * cdiv(n, 2 * WG / TEAM), max_groups)
local: WG
define:
  ALIGNED: 1
  BIASED: 0
  ROWS: max(pow2(m), 2)
  TEAM: "batch * n < 32 * compute_units && k * dtype_size >= 4096 ? WG : 32"
  WG: 128
require: trans_b == 1 && m <= 16 && k * dtype_size % 16 == 0 && k < 1 << 30
align: 16
*/
/* For decoding in f32, or on a device without matrix units. */
#include "../shared/few_dots.inc"
