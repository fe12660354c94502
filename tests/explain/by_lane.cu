/* tlbench
op: add
args: a, b, y, n, 1.0
global: n
local: 128
define: {SLOW: 1}
*/
// finds divergence at --set n=4096
__global__ void add(const float *a, const float *b, float *y, int n, float one) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float sum = a[i] + b[i];
    if ((SLOW ? i : i / 32) % 2) { // planted
#pragma unroll
        for (int k = 0; k < 200; k++)
            sum *= one;
    } else {
#pragma unroll
        for (int k = 0; k < 200; k++)
            sum += one - 1;
    }
    y[i] = sum;
}
