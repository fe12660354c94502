/* tlbench
op: matmul
args: a, b, c, m, n, k
groups: batch * cdiv(m, 128) * cdiv(n, 128)
local: 2048 / ROWS
shared: STAGES * 2 * DEPTH * 132 * 4
define:
  A_ALONG_K: trans_a == 0
  B_ALONG_K: trans_b != 0
  VECTORS: (trans_a == 0 || m % 4 == 0) && (trans_b != 0 || n % 4 == 0)
tune: {ROWS: [16, 8], DEPTH: [16, 8], STAGES: [2, 3, 4]}
require: cuda_arch >= 80 && max(m, max(n, k)) < 1 << 24
align: 16
*/
// Asynchronous copies turn the operands on their way to shared memory, and no register holds them.
#include "../shared/cuda/matrix_copier.inc"

extern "C" __global__ void __launch_bounds__(THREADS, 2)
    gemm(const float *given_a, const float *given_b, float *c, int m, int n, int k) {
    int down = cdiv(m, 128), across = cdiv(n, 128), slices = cdiv(k, DEPTH), lead = slices * DEPTH - k;
    size_t product = blockIdx.x / (down * across);
    int2 place = place_of_tile<16>(blockIdx.x % (down * across), down, across);
    copier<A_ALONG_K, 128> a(given_a + product * m * k, m, k, 128 * place.y, lead, tile_of_a());
    copier<B_ALONG_K, 128> b(given_b + product * n * k, n, k, 128 * place.x, lead, tile_of_b());
    float sums[ROWS][8] = {};
    add_products(sums, a, b, slices);
    store_sums(sums, c + product * m * n, 128 * place.y, 128 * place.x, m, n);
}
