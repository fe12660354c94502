/* tlbench
op: dense
dtype: [f32, f16, bf16, f64]
args: x, w, bias, y, m, n, k
groups: min(cdiv(m, TILE) * cdiv(n, TILE), max_groups)
local: 2 * TILE
define:
  TILE: "min(m, n) >= 64 && !is_f64 ? 128 : 32"
align: 32
*/
/* The register-tiled product, with the bias added as it is stored. */
#include "../common/vectors.inc"

#define A_ALONG_K true
#define B_ALONG_K true
#define FETCH_A(row, depth) LOAD_IN_MATRIX(x, 0, row, depth, m, k)
#define FETCH_B(col, depth) LOAD_IN_MATRIX(w, 0, col, depth, n, k)
#define EMIT(row, col, value) store(y, row * n + col, value + load(bias, col))

kernel void dense(in T x[], in T w[], in T bias[], out T y[], int m, int n, int k) {
#include "../common/gemm.inc"
}
