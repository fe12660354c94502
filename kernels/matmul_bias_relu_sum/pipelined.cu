/* tlbench
op: matmul_bias_relu_sum
define:
  COLS: "cdiv(m, 128) * cdiv(n, 128) < 2 * compute_units ? 64 : 128"
  DEPTH: 16
  VECTORS: n % 4 == 0
let:
  tiles: cdiv(m, 128) * cdiv(n, COLS)
tune: {ROWS: [8, 4, 16], STAGES: [3, 4, 2]}
scratch: {partial: "f32[tiles]"}
require: cuda_arch >= 80 && max(m, max(n, k)) < 1 << 24
align: 16
launch:
  - entry: sum_tiles
    args: a, b, bias, partial, m, n, k
    groups: tiles
    local: 16 * COLS / ROWS
    shared: STAGES * 2 * DEPTH * 132 * 4
  - entry: sum_partials
    args: partial, y, tiles
    groups: 1
    local: 256
*/
// The fused epilogue on the product with asynchronous copies. Narrower tiles fill the card sooner.
#include "../shared/cuda/matrix_copier.inc"

// Only thread 0 gets the sum.
template <int COUNT, typename T> INLINE T group_sum(T value) {
    __shared__ T of_warps[COUNT / 32];
    for (int mask = 16; mask > 0; mask /= 2)
        value += __shfl_xor_sync(~0u, value, mask);
    if (threadIdx.x % 32 == 0)
        of_warps[threadIdx.x / 32] = value;
    __syncthreads();
    for (int warp = 1; warp < COUNT / 32; warp++)
        value += of_warps[warp];
    return value;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    sum_tiles(const float *given_a, const float *given_b, const float *bias, float *partial, int m, int n, int k) {
    int slices = cdiv(k, DEPTH), lead = slices * DEPTH - k;
    int2 place = place_of_tile<16>(blockIdx.x, cdiv(m, 128), cdiv(n, COLS));
    copier<true, 128> a(given_a, m, k, 128 * place.y, lead, tile_of_a());
    copier<false, COLS> b(given_b, n, k, COLS * place.x, lead, tile_of_b());
    float sums[ROWS][8] = {}, total = 0;
    add_products(sums, a, b, slices);
#pragma unroll
    for (int j = 0; j < 8; j++) {
        int col = COLS * place.x + col_of_sum(j / 4 * 4) + j % 4;
        float shift = bias[min(col, n - 1)], of_column = 0;
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            float value = sums[i][j] + shift;
            of_column += 128 * place.y + row_of_sum(i) >= m || value < 0 ? 0 : value;
        }
        total += col < n ? of_column : 0;
    }
    total = group_sum<THREADS>(total);
    if (threadIdx.x == 0)
        partial[blockIdx.x] = total;
}

extern "C" __global__ void sum_partials(const float *partial, float *y, int count) {
    double total = 0;
    for (int i = threadIdx.x; i < count; i += 256)
        total += partial[i];
    total = group_sum<256>(total);
    if (threadIdx.x == 0)
        *y = (float)total;
}
