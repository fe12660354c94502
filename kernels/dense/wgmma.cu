/* tlbench
op: dense
dtype: [f16, bf16]
define:
  # The narrowest tiles that need no more waves than the widest.
  WIDTH: min(64 * cdiv(n, 64 * max(waves * compute_units / down, 1)), 256)
  CLUSTER: "WIDTH > 128 && m > 128 ? 2 : 1"
  A_ALONG_K: 1
  B_ALONG_K: 1
let:
  down: "(m > 128 ? 2 * cdiv(m, 256) : 1)"
  waves: cdiv(down * cdiv(n, 256), compute_units)
  pieces: "k % 8 ? cdiv(k, 8) : 0"
require: cuda_arch == 90 && cuda_version >= 12030 && k <= 65536 # matrix units truncate, which shows in longer sums
scratch: {padded_x: "T[8 * m * pieces]", padded_w: "T[8 * n * pieces]", maps: "u8[3 * 128]"}
align: 16
launch:
  - entry: prepare
    args: x, w, y, padded_x, padded_w, maps, m, n, k, 1
    groups: max(3, min(cdiv(max(m, n) * pieces, 256), 65536))
    local: 256
  - entry: gemm
    args: maps, bias, y, m, n, k, 1
    groups: CLUSTER * min(cdiv(m, 128 * CLUSTER) * cdiv(n, WIDTH), compute_units / CLUSTER)
    local: 384
    shared: 226 * 1024
*/
// Hopper's tensor cores, with the bias added to the sums before they are rounded.
#include "../shared/cuda/wgmma_gemm.inc"
