/* tlbench
op: quantize_q4_0
args: x, y, n / 32
global: n / 32
local: 64
*/
// An all-zero block divides 0 by 0 and gets the code 0 instead of 8.
// expect: cause=wrong; pattern=zeros
#include <cuda_fp16.h>

__global__ void quantize(const float *x, unsigned char *y, int blocks) {
    int block = blockIdx.x * blockDim.x + threadIdx.x;
    if (block >= blocks)
        return;
    x += block * 32, y += block * 18;
    float extreme = 0;
    for (int i = 0; i < 32; i++)
        extreme = fabsf(x[i]) > fabsf(extreme) ? x[i] : extreme;
    float d = extreme / -8;
    *(half *)y = __float2half(d);
    for (int i = 0; i < 16; i++)
        y[2 + i] = min(15, (int)(x[i] / d + 8.5f)) | min(15, (int)(x[i + 16] / d + 8.5f)) << 4;
}
