/* tlbench
op: grouped_matmul
dtype: [f32, f16, bf16]
args: x, w, offsets, y, m, n, k, experts
groups: min((m / TILE + experts) * cdiv(n, TILE), max_groups)
local: WG
define:
  TILE: "min(m / experts, n) < 24 ? 32 : min(m / experts, n) < 256 ? 64 : 128"
  WG: min(2 * TILE, 128)
  ALIGNED: n % 4 == 0 && k % 4 == 0
align: 16
*/
/* The register-tiled product, for all experts in one grid. Each slot is a product of its own, of up
 * to TILE rows; an empty one gets no terms. */
#include "../shared/squares.inc"
#include "slots.inc"

#define BATCHES (all_rows / TILE + experts)
#define START_TILE(row) \
    FIND_SLOT(product, TILE, expert, top, own_rows) \
    m = own_rows; \
    k = m > 0 ? terms : 0;
#define A_ALONG_K true
#define B_ALONG_K true
#define FETCH_A(row, depth) NEAR_SQUARE(x, 0, top + row, depth, all_rows, terms)
#define FETCH_B(col, depth) NEAR_SQUARE(w, expert * n * terms, col, depth, n, terms)
#define EMIT(row, col, values) STORE_SQUARE(y, top * n, row, col, m, n, values)

kernel void grouped_matmul(in T x[], in T w[], in int offsets[], out T y[], int all_rows, int n,
                           int terms, int experts) {
    int m = TILE, k = terms;
#include "../shared/gemm.inc"
}
