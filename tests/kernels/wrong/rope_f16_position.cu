/* tlbench
op: rope
args: x, y, tokens, heads, dim, pos, theta
global: tokens * heads * dim / 2
local: 128
*/
// The position passes through f16, which holds every integer only up to 2048.
// expect: cause=wrong
#include <cuda_fp16.h>

__global__ void rope(const float *x, float *y, int tokens, int heads, int dim, int pos,
                     float theta) {
    int id = blockIdx.x * blockDim.x + threadIdx.x, pairs = dim / 2;
    if (id >= tokens * heads * pairs)
        return;
    int row = id / pairs, i = id % pairs, at = row * dim + i;
    float position = __half2float(__int2half_rz(pos + row / heads));
    float angle = position * powf(theta, -2.0f * i / dim);
    y[at] = x[at] * cosf(angle) - x[at + pairs] * sinf(angle);
    y[at + pairs] = x[at] * sinf(angle) + x[at + pairs] * cosf(angle);
}
