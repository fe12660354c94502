/* tlbench
op: dense
dtype: [f16, bf16]
entry: dense
args: x, w, bias, y, m, n, k
groups: blocks * SPLITS
local: 2 * ROWS
shared: STAGES * 128 * (ROWS + COLS) + 1024
define:
  ROWS: "m <= 64 || 8 * squares <= compute_units ? 64 : 128"
  COLS: "ROWS == 64 ? (k <= 512 ? slim : 64) : min(max(narrowest, 64), k <= 512 ? 128 : 256)"
  SPLITS: "max(1, min(wanted, ROWS == 64 && k > 512 ? min(k / 256, 8) : min(k / 512, 4)))"
  # Where two groups can share a multiprocessor, each hides the other's waits.
  LAG: "ROWS == 128 && COLS <= 128 && blocks > compute_units ? 0 : 1"
  STAGES: "LAG ? min(6, 1728 / (ROWS + COLS)) : 3"
let:
  down: cdiv(m, 128)
  squares: down * cdiv(n, 128)
  # Clusters of over two groups cannot use an eighth of the multiprocessors, and those that take
  # over four of them even more.
  unsplit: "ROWS == 64 ? cdiv(cdiv(m, 64) * cdiv(n, 64), 2) : squares"
  wanted: max(compute_units * 7 / 8 / unsplit, min(compute_units / unsplit, 2))
  at_once: "(SPLITS > 2 ? compute_units * 7 / 8 : compute_units) / SPLITS"
  # The narrowest blocks that need no more waves than the widest.
  waves: cdiv(down * cdiv(n, 256), at_once)
  narrowest: 32 * cdiv(n, 32 * max(waves * at_once / down, 1))
  # A short sum is not worth a cluster, so slim blocks fill the card instead.
  slim: min(16 * cdiv(n, 16 * max(compute_units / (cdiv(m, 64)), 1)), 64)
  blocks: cdiv(m, ROWS) * cdiv(n, COLS)
require: cuda_arch == 90 && cuda_version >= 12030 && k % 8 == 0 && k <= 65536 # matrix units truncate, which shows in longer sums
align: 16
*/
// The product that splits its terms over a cluster, with the bias added before the sums are rounded.
#include "../shared/cuda/clustered_gemm.inc"

CLUSTERED dense(const half_bits *x, const half_bits *w, const half_bits *bias, half_bits *y, int m, int n, int k) {
    block at(m, n);
    sum_tile<COLS> sums = {};
    sum_own_terms(sums, matrix_rows<ROWS>(x, at.row, m, k), matrix_rows<COLS>(w, at.col, n, k), k);
    join_and_store(sums, at, bias, y, m, n);
}
