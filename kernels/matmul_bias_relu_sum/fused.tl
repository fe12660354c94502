/* tlbench
op: matmul_bias_relu_sum
dtype: [f32, f16, bf16]
define:
  TILE: "min(m, n) >= 64 ? 128 : 32"
let:
  blocks: min(cdiv(m, TILE) * cdiv(n, TILE), max_groups)
scratch: {partial: "f32[blocks]"}
align: 16
launch:
  - entry: sum_tiles
    args: a, b, bias, partial, m, n, k
    groups: blocks
    local: 2 * TILE
  - entry: group_total
    args: partial, y, blocks
    groups: 1
    local: 256
*/
/* The register-tiled product, summed from the registers: no activation reaches memory. */
#include "../common/activations.inc"
#include "../common/totals.inc"
#include "../common/vectors.inc"

#define A_ALONG_K true
#define B_ALONG_K false
#define FETCH_A(row, depth) LOAD_IN_MATRIX(a, 0, row, depth, m, k)
#define FETCH_B(col, depth) LOAD_IN_MATRIX(b, 0, depth, col, k, n)
#define EMIT(row, col, value) total += relu(value + load(bias, col))

kernel void sum_tiles(in T a[], in T b[], in T bias[], out float partial[], int m, int n, int k) {
    float total = 0.0f;
#include "../common/gemm.inc"
    total = group_sum(total);
    if (local_id(0) == 0)
        store(partial, group_id(0), total);
}
