/* tlbench
op: matmul
args: a, b, c, n, k
groups: m / 16 * (n / 16)
local: 32
require: m % 16 == 0 && n % 16 == 0 && k % 8 == 0
precision: tf32
align: 32
*/
// Tensor cores that truncate their inputs to TF32, as the header declares.
#include <mma.h>
using namespace nvcuda::wmma;

__global__ void matmul(const float *a, const float *b, float *c, int n, int k) {
    size_t row = blockIdx.x / (n / 16) * 16, column = blockIdx.x % (n / 16) * 16;
    fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> left;
    fragment<matrix_b, 16, 16, 8, precision::tf32, row_major> right;
    fragment<accumulator, 16, 16, 8, float> sum;
    fill_fragment(sum, 0.0f);
    for (size_t p = 0; p < k; p += 8) {
        load_matrix_sync(left, a + row * k + p, k);
        load_matrix_sync(right, b + p * n + column, n);
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(c + row * n + column, sum, n, mem_row_major);
}
