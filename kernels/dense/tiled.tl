/* tlbench
op: dense
dtype: [f32, f16, bf16, f64]
args: x, w, bias, y, m, n, k
groups: min(cdiv(m, TILE) * cdiv(n, TILE), max_groups)
local: WG
define:
  TILE: "is_f64 || min(m, n) < 48 ? 32 : cdiv(m, 128) * cdiv(n, 128) < 200 ? 64 : 128"
  WG: min(2 * TILE, 128)
  ALIGNED: n % 4 == 0 && k % 4 == 0
align: 32
*/
/* The register-tiled product, with the bias added as it is stored. */
#include "../shared/squares.inc"

#define A_ALONG_K true
#define B_ALONG_K true
#define FETCH_A(row, depth) NEAR_SQUARE(x, 0, row, depth, m, k)
#define FETCH_B(col, depth) NEAR_SQUARE(w, 0, col, depth, n, k)
#define EMIT(row, col, values) \
    STORE_SQUARE(y, 0, row, col, m, n, \
                 add_outer(values, splat(1.0f), LOAD_SOME(bias, col, n - col, 0.0f)))

kernel void dense(in T x[], in T w[], in T bias[], out T y[], int m, int n, int k) {
#include "../shared/gemm.inc"
}
