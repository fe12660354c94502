/* tlbench
op: dense
args: x, w, bias, y, m, n, k
groups: cdiv(m, 128) * cdiv(n, COLS)
local: 16 * COLS / ROWS
shared: STAGES * 2 * DEPTH * 132 * 4
define:
  COLS: "cdiv(m, 128) * cdiv(n, 128) < 2 * compute_units ? 64 : 128"
  ROWS: "COLS == 128 ? 16 : 8"
  DEPTH: 16
  VECTORS: 0
tune: {STAGES: [3, 2, 4]}
require: cuda_arch >= 80 && max(m, max(n, k)) < 1 << 24
align: 16
*/
// The f32 product with asynchronous copies. Narrower tiles fill the card sooner.
#include "../shared/cuda/matrix_copier.inc"

extern "C" __global__ void __launch_bounds__(THREADS, 2)
    dense(const float *x, const float *w, const float *bias, float *y, int m, int n, int k) {
    int slices = cdiv(k, DEPTH), lead = slices * DEPTH - k;
    int2 place = place_of_tile<16>(blockIdx.x, cdiv(m, 128), cdiv(n, COLS));
    copier<true, 128> a(x, m, k, 128 * place.y, lead, tile_of_a());
    copier<true, COLS> b(w, n, k, COLS * place.x, lead, tile_of_b());
    float sums[ROWS][8] = {};
    add_products(sums, a, b, slices);
#pragma unroll
    for (int j = 0; j < 8; j++) {
        float shift = bias[min(COLS * place.x + col_of_sum(j / 4 * 4) + j % 4, n - 1)];
#pragma unroll
        for (int i = 0; i < ROWS; i++)
            sums[i][j] += shift;
    }
    store_sums(sums, y, 128 * place.y, COLS * place.x, m, n);
}
