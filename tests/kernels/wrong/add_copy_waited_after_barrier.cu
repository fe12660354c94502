/* tlbench
op: add
args: a, b, y, i64(n)
global: n
local: 64
require: cuda_arch >= 80
*/
// Each thread waits for its own copy, but reads another's.
// expect: cause=async|race
#include <cuda_pipeline.h>

__global__ void add(const float *a, const float *b, float *y, size_t n) {
    __shared__ float tile[64];
    size_t first = blockIdx.x * (size_t)64, own = first + threadIdx.x, mirrored = first + 63 - threadIdx.x;
    if (own < n)
        __pipeline_memcpy_async(&tile[threadIdx.x], a + own, 4);
    __pipeline_commit();
    __syncthreads();
    __pipeline_wait_prior(0);
    if (mirrored < n)
        y[mirrored] = tile[63 - threadIdx.x] + b[mirrored];
}
