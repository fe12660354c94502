/* tlbench
op: sum_squares
args: x, y, n
global: cdiv(n, 16)
local: 256
zero: y
define: {SLOW: 1}
*/
// finds atomics at --set n=16384
__global__ void sum_squares(const float *x, float *y, int n) {
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += x[i] * x[i];
    for (int away = 16; !SLOW && away; away /= 2)
        sum += __shfl_down_sync(~0U, sum, away);
    if (SLOW || threadIdx.x % 32 == 0)
        atomicAdd(y, sum); // planted
}
