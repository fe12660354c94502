/* tlbench
op: dense
dtype: [f16, bf16]
define:
  # The narrowest blocks that need no more waves than the widest.
  WIDTH: max(min(16 * cdiv(n, 16 * max(waves * compute_units / down, 1)), widest), 64)
  CLUSTER: "m > 128 && (n >= m || min(n, k) > 512) ? 2 : 1"
  A_ALONG_K: 1
  B_ALONG_K: 1
  BIASED: 1
  WHOLE_PIECES: n % 8 == 0
let:
  widest: "WHOLE_PIECES ? 256 : 240" # that the registers hold
  down: CLUSTER * cdiv(m, 128 * CLUSTER)
  waves: cdiv(down * cdiv(n, widest), compute_units)
  pitch: 16 * cdiv(k, 8)
  pieces: "k % 8 ? cdiv(k, 8) : 0"
require: cuda_arch == 90 && cuda_version >= 12030 && k <= 65536 # matrix units truncate, which shows in longer sums
scratch: {padded_x: "T[8 * max(m * pieces, 1)]", padded_w: "T[8 * max(n * pieces, 1)]"}
align: 16
launch:
  - entry: pad
    args: x, w, padded_x, padded_w, m, n, k, 1
    groups: min(cdiv(max(m, n) * pieces, 256), 65536)
    local: 256
  - entry: gemm
    args:
      - tensor_map(x, box=[64, 128, 1], dims=[k, m, 1], strides=[pitch, m * pitch], swizzle=128)
      - tensor_map(padded_x, box=[64, 128, 1], dims=[k, m, 1], strides=[pitch, m * pitch], swizzle=128)
      - tensor_map(w, box=[64, WIDTH / CLUSTER, 1], dims=[k, n, 1], strides=[pitch, n * pitch], swizzle=128)
      - tensor_map(padded_w, box=[64, WIDTH / CLUSTER, 1], dims=[k, n, 1], strides=[pitch, n * pitch], swizzle=128)
      - bias, y, m, n, k, 1
    groups: CLUSTER * min(cdiv(m, 128 * CLUSTER) * cdiv(n, WIDTH), compute_units / CLUSTER)
    local: 384
    shared: 226 * 1024
*/
// Hopper's tensor cores, with the bias added to the sums before they are rounded.
#include "../shared/cuda/wgmma_matrices.inc"
