/* tlbench
op: dense
dtype: f16
args: x, w, bias, y, m, n, k
global: m * n
local: 128
*/
// The sum is kept in f16.
// expect: cause=wrong; reason~f16
#include <cuda_fp16.h>

__global__ void dense(const half *x, const half *w, const half *bias, half *y, int m, int n,
                      int k) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= m * n)
        return;
    half sum = bias[i % n];
    for (int p = 0; p < k; p++)
        sum = __hfma(x[i / n * k + p], w[i % n * k + p], sum);
    y[i] = sum;
}
