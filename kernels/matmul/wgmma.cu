/* tlbench
op: matmul
dtype: [f16, bf16]
define:
  # The narrowest blocks that need no more waves than the widest.
  WIDTH: max(min(step * cdiv(n, step * max(waves * compute_units / down, 1)), 256), 64)
  CLUSTER: "m > 128 && (n >= m || min(n, k) > 512) ? 2 : 1"
  A_ALONG_K: trans_a == 0
  B_ALONG_K: trans_b != 0
  BIASED: 0
  WHOLE_PIECES: n % 8 == 0
let:
  down: batch * CLUSTER * cdiv(m, 128 * CLUSTER)
  step: "trans_b ? 16 : 64"
  waves: cdiv(down * cdiv(n, 256), compute_units)
  a_rows: "trans_a ? k : m"
  a_cols: "trans_a ? m : k"
  b_rows: "trans_b ? n : k"
  b_cols: "trans_b ? k : n"
  a_pitch: 16 * cdiv(a_cols, 8)
  b_pitch: 16 * cdiv(b_cols, 8)
  a_box: "trans_a ? 64 : 128"
  b_box: "trans_b ? WIDTH / CLUSTER : 64"
  a_pieces: "a_cols % 8 ? batch * a_rows * cdiv(a_cols, 8) : 0"
  b_pieces: "b_cols % 8 ? batch * b_rows * cdiv(b_cols, 8) : 0"
require: cuda_arch == 90 && cuda_version >= 12030 && k <= 65536 # matrix units truncate, which shows in longer sums
scratch: {padded_a: "T[8 * max(a_pieces, 1)]", padded_b: "T[8 * max(b_pieces, 1)]"}
align: 16
launch:
  - entry: pad
    args: a, b, padded_a, padded_b, m, n, k, batch
    groups: min(cdiv(max(a_pieces, b_pieces), 256), 65536)
    local: 256
  - entry: gemm
    args:
      - tensor_map(a, box=[64, a_box, 1], dims=[a_cols, a_rows, batch], strides=[a_pitch, a_rows * a_pitch], swizzle=128)
      - tensor_map(padded_a, box=[64, a_box, 1], dims=[a_cols, a_rows, batch], strides=[a_pitch, a_rows * a_pitch], swizzle=128)
      - tensor_map(b, box=[64, b_box, 1], dims=[b_cols, b_rows, batch], strides=[b_pitch, b_rows * b_pitch], swizzle=128)
      - tensor_map(padded_b, box=[64, b_box, 1], dims=[b_cols, b_rows, batch], strides=[b_pitch, b_rows * b_pitch], swizzle=128)
      - null, c, m, n, k, batch
    groups: CLUSTER * min(batch * cdiv(m, 128 * CLUSTER) * cdiv(n, WIDTH), compute_units / CLUSTER)
    local: 384
    shared: 226 * 1024
*/
// Hopper's tensor cores read their operands from shared memory, which the copy engine fills, so no
// thread spends an instruction on either.
#include "../shared/cuda/wgmma_matrices.inc"
