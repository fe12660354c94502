/* tlbench
op: matmul
dtype: [f16, bf16]
define:
  # The narrowest tiles that need no more waves than the widest.
  WIDTH: min(64 * cdiv(n, 64 * max(waves * compute_units / down, 1)), 256)
  CLUSTER: "WIDTH > 128 && m > 128 ? 2 : 1"
  A_ALONG_K: trans_a == 0
  B_ALONG_K: trans_b != 0
let:
  down: "batch * (m > 128 ? 2 * cdiv(m, 256) : 1)"
  waves: cdiv(down * cdiv(n, 256), compute_units)
  a_cols: "trans_a ? m : k"
  b_cols: "trans_b ? k : n"
  a_pieces: "a_cols % 8 ? batch * m * k / a_cols * cdiv(a_cols, 8) : 0"
  b_pieces: "b_cols % 8 ? batch * n * k / b_cols * cdiv(b_cols, 8) : 0"
require: cuda_arch == 90 && cuda_version >= 12030 && k <= 65536 # matrix units truncate, which shows in longer sums
scratch: {padded_a: "T[8 * a_pieces]", padded_b: "T[8 * b_pieces]", maps: "u8[3 * 128]"}
align: 16
launch:
  - entry: prepare
    args: a, b, c, padded_a, padded_b, maps, m, n, k, batch
    groups: max(3, min(cdiv(max(a_pieces, b_pieces), 256), 65536))
    local: 256
  - entry: gemm
    args: maps, null, c, m, n, k, batch
    groups: CLUSTER * min(batch * cdiv(m, 128 * CLUSTER) * cdiv(n, WIDTH), compute_units / CLUSTER)
    local: 384
    shared: 226 * 1024
*/
// Hopper's tensor cores read their operands from shared memory, which the copy engine fills, so no
// thread spends an instruction on either.
#include "../shared/cuda/wgmma_gemm.inc"
