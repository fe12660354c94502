/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 64
require: m * k <= 20000 && m <= 300
*/
// DPP reads past the ends of rows, where it is defined to give 0.
#include <hip/hip_runtime.h>

template <int CONTROL> __device__ float shifted(float v) {
    return __int_as_float(__builtin_amdgcn_update_dpp(0, __float_as_int(v), CONTROL, 15, 15, true));
}

__global__ void matvec(const float *a, const float *x, float *y, int k) {
    __shared__ float partial[4];
    int row = blockIdx.x, id = threadIdx.x;
    float sum = 0;
    for (int p = id; p < k; p += blockDim.x)
        sum += a[size_t(row) * k + p] * x[p];
    sum += shifted<0x111>(sum);
    sum += shifted<0x112>(sum);
    sum += shifted<0x114>(sum);
    sum += shifted<0x118>(sum);
    if (id % 16 == 15)
        partial[id / 16] = sum;
    __syncthreads();
    if (id == 0)
        y[row] = partial[0] + partial[1] + partial[2] + partial[3];
}
