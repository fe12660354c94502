/* tlbench
op: matmul
dtype: f16
args: a, b, c, n, k
groups: m / 16 * (n / 16)
local: 32
require: m % 16 == 0 && n % 16 == 0 && k % 16 == 0
align: 32
*/
// Tensor cores, with an f32 accumulator.
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda::wmma;

__global__ void matmul(const half *a, const half *b, half *c, int n, int k) {
    __shared__ __align__(32) float tile[16 * 16];
    size_t row = blockIdx.x / (n / 16) * 16, column = blockIdx.x % (n / 16) * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, row_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0.0f);
    for (size_t p = 0; p < k; p += 16) {
        load_matrix_sync(left, a + row * k + p, k);
        load_matrix_sync(right, b + p * n + column, n);
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(tile, sum, 16, mem_row_major);
    __syncwarp();
    for (int i = threadIdx.x; i < 256; i += 32)
        c[(row + i / 16) * n + column + i % 16] = __float2half(tile[i]);
}
