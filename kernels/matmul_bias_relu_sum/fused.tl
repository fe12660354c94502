/* tlbench
op: matmul_bias_relu_sum
dtype: [f32, f16, bf16]
define:
  TILE: "min(m, n) < 48 ? 32 : cdiv(m, 128) * cdiv(n, 128) < 200 ? 64 : 128"
  WG: min(2 * TILE, 128)
  ALIGNED: n % 4 == 0 && k % 4 == 0
let:
  blocks: min(cdiv(m, TILE) * cdiv(n, TILE), max_groups)
scratch: {partial: "f32[blocks]"}
align: 16
launch:
  - entry: sum_tiles
    args: a, b, bias, partial, m, n, k
    groups: blocks
    local: WG
  - entry: group_total
    args: partial, y, blocks
    groups: 1
    local: 256
*/
/* The register-tiled product, summed from the registers: no activation reaches memory. */
#include "../shared/activations.inc"
#include "../shared/totals.inc"
#include "../shared/squares.inc"

/* Of the first `rows` x `cols` of a square. */
float sum_activations(square values, float4 bias, int rows, int cols) {
    float4 sums = splat(0.0f);
    unroll for (int i = 0; i < 4; i++)
        if (i < rows)
            sums += MAP4(relu, row_of(values, i) + bias);
    return sums.x + (cols > 1 ? sums.y : 0.0f) + (cols > 2 ? sums.z : 0.0f) +
           (cols > 3 ? sums.w : 0.0f);
}

#define A_ALONG_K true
#define B_ALONG_K false
#define FETCH_A(row, depth) NEAR_SQUARE(a, 0, row, depth, m, k)
#define FETCH_B(col, depth) NEAR_SQUARE(b, 0, depth, col, k, n)
#define EMIT(row, col, values) \
    total += sum_activations(values, LOAD_SOME(bias, col, n - col, 0.0f), m - row, n - col);

kernel void sum_tiles(in T a[], in T b[], in T bias[], out float partial[], int m, int n, int k) {
    float total = 0.0f;
#include "../shared/gemm.inc"
    total = group_sum(total);
    if (local_id(0) == 0)
        store(partial, group_id(0), total);
}
