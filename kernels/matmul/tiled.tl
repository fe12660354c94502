/* tlbench
op: matmul
dtype: [f32, f16, bf16, f64]
args: a, b, c, m, n, k, trans_a, trans_b, batch, alpha, beta
groups: min(batch * cdiv(m, TILE) * cdiv(n, TILE), max_groups)
local: WG
define:
  TILE: "is_f64 || min(m, n) < 48 ? 32 : batch * cdiv(m, 128) * cdiv(n, 128) < 200 ? 64 : 128"
  WG: min(2 * TILE, 128)
  ALIGNED: "n % 4 == 0 && k % 4 == 0 && (trans_a == 0 || m % 4 == 0)"
  SCALED: alpha != 1 || beta != 0
require:
  - batch <= 2048 || m * n >= 1024
  - "!is_f64 || (alpha == 1 && beta == 0)"  # the factors are floats
align: 32
*/
/* Tiles in shared memory and in registers: a value that is read from memory serves 128 products. */
#include "../shared/squares.inc"

#define BATCHES batch
#define A_ALONG_K (trans_a == 0)
#define B_ALONG_K (trans_b != 0)
#define FETCH(from, along_k, lines, line, depth) \
    NEAR_SQUARE(from, product * lines * k, (along_k ? line : depth), (along_k ? depth : line), \
                (along_k ? lines : k), (along_k ? k : lines))
#define FETCH_A(row, depth) FETCH(a, A_ALONG_K, m, row, depth)
#define FETCH_B(col, depth) FETCH(b, B_ALONG_K, n, col, depth)
#if SCALED
#define BLEND(i) real(alpha) * row_of(values, i) + real(beta) * row_of(old, i)
#define EMIT(row, col, values) \
    square old = zero_square(); \
    if (beta != 0.0f) \
        old = LOAD_SQUARE(c, product * m * n, row, col, m, n); \
    STORE_SQUARE(c, product * m * n, row, col, m, n, SQUARE(BLEND))
#else
#define EMIT(row, col, values) STORE_SQUARE(c, product * m * n, row, col, m, n, values)
#endif

kernel void matmul(in T a[], in T b[], inout T c[], int m, int n, int k, int trans_a, int trans_b,
                   int batch, float alpha, float beta) {
#include "../shared/gemm.inc"
}
