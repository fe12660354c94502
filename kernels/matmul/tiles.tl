/* tlbench
op: matmul
dtype: [f16, bf16]
define:
  A_ALONG_K: trans_a == 0
  B_ALONG_K: trans_b != 0
  BIASED: 0
  ALIGNED: "(trans_a ? m : k) % 8 == 0 && (trans_b ? k : n) % 8 == 0"
  ROWS: "m <= 32 || scarcest ? 32 : min(m, n) <= 64 || scarce ? 64 : 128"
  COLS: "scarcest ? 32 : max(ROWS, 64)"
  DEPTH: "ROWS == 32 && k > 64 ? 128 : ROWS == 128 && k < 512 ? 32 : 64"
  DOWN: 2
  ACROSS: "ROWS == 128 && DEPTH == 64 ? 4 : 2"
  WG: 32 * DOWN * ACROSS
  SPLIT: splits > 1
  WHOLE_VECTORS: n % 4 == 0
let:
  # Whether blocks of 128, or even those of 64, would leave compute units idle though k were split.
  scarce: batch * cdiv(m, 128) * cdiv(n, 128) * cdiv(k, 1024) < compute_units
  scarcest: batch * cdiv(m, 64) * cdiv(n, 64) * cdiv(k, 512) < compute_units
  blocks: batch * cdiv(m, ROWS) * cdiv(n, COLS)
  fill: compute_units * 256 / WG
  span: DEPTH * cdiv(cdiv(k, DEPTH), max(1, min(fill / blocks, k / 512)))
  splits: cdiv(k, span)
  ANYWHERE: 0 # -D ANYWHERE=1 also checks it where tiles are plain arithmetic
require:
  - has_matrix_units || ANYWHERE
  - k <= 65536 # matrix units truncate, which shows in longer sums
  - batch <= 2048 || m * n >= 1024
scratch: {partial: "f32[SPLIT * splits * batch * m * n]"}
align: 16
launch:
  - entry: multiply
    args: a, b, null, c, partial, m, n, k, batch, span
    groups: min(blocks * splits, max_groups)
    local: WG
  - entry: join_splits
    args: partial, c, m * n, batch, splits
    groups: SPLIT * min(cdiv(batch * cdiv(m * n, 4), 128), max_groups)
    local: 128
*/
/* The dialect's tiles, which run on matrix units where the device has them. */
#include "../shared/tile_gemm.inc"
