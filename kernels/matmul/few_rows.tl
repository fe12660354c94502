/* tlbench
op: matmul
dtype: [f16, bf16]
args: a, b, null, c, m, n, k, batch
groups: min(batch * cdiv(n, COLS), max_groups)
local: WG
define:
  BIASED: 0
  ROWS: 16 * cdiv(m, 16)
  COLS: "batch * n >= 1536 / ROWS * compute_units ? 32 : 16"
  PAIRS: 2
  TEAMS: min(pow2(cdiv(k, 32 * PAIRS)), wanted)
  WG: 32 * TEAMS
let:
  wanted: "COLS == 32 ? 4 : ROWS == 16 && batch * n <= 32 * compute_units ? 16 : 8"
  ANYWHERE: 0 # -D ANYWHERE=1 also checks it where tiles are plain arithmetic
require:
  - has_matrix_units || ANYWHERE
  - trans_b == 1 && m <= 32 && k % 32 == 0 && WG <= max_local && k <= 65536
align: 16
*/
/* For decoding, where the product is as fast as the weights can be read. */
#include "../shared/tile_few_rows.inc"
