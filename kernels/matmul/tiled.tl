/* tlbench
op: matmul
dtype: [f32, f16, bf16, f64]
args: a, b, c, m, n, k, trans_a, trans_b, batch
groups: min(batch * cdiv(m, TILE) * cdiv(n, TILE), max_groups)
local: 2 * TILE
define:
  TILE: "min(m, n) >= 64 && !is_f64 ? 128 : 32"
require: batch <= 2048 || m * n >= 1024
align: 32
*/
/* Tiles in shared memory and in registers: a value that is read from memory serves 128 products. */
#include "../common/vectors.inc"

#define BATCHES batch
#define A_ALONG_K (trans_a == 0)
#define B_ALONG_K (trans_b != 0)
#define FETCH(from, along_k, lines, line, depth) \
    LOAD_IN_MATRIX(from, product * lines * k, (along_k ? line : depth), (along_k ? depth : line), \
                   (along_k ? lines : k), (along_k ? k : lines))
#define FETCH_A(row, depth) FETCH(a, A_ALONG_K, m, row, depth)
#define FETCH_B(col, depth) FETCH(b, B_ALONG_K, n, col, depth)
#define EMIT(row, col, value) store(c, (product * m + row) * n + col, value)

kernel void matmul(in T a[], in T b[], out T c[], int m, int n, int k, int trans_a, int trans_b,
                   int batch) {
#include "../common/gemm.inc"
}
