/* tlbench
op: dense
dtype: [f16, bf16]
args: x, w, bias, y, m, n, k, 1
groups: min(cdiv(n, COLS), max_groups)
local: WG
define:
  BIASED: 1
  ROWS: 16 * cdiv(m, 16)
  COLS: "n >= 1536 / ROWS * compute_units ? 32 : 16"
  PAIRS: 2
  TEAMS: min(pow2(cdiv(k, 32 * PAIRS)), wanted)
  WG: 32 * TEAMS
let:
  wanted: "COLS == 32 ? 4 : ROWS == 16 && n <= 32 * compute_units ? 16 : 8"
  ANYWHERE: 0 # -D ANYWHERE=1 also checks it where tiles are plain arithmetic
require:
  - has_matrix_units || ANYWHERE
  - m <= 32 && k % 32 == 0 && WG <= max_local && k <= 65536
align: 16
*/
/* For decoding: the product of few rows, with the bias added to the sums before they are rounded. */
#include "../shared/tile_few_rows.inc"
