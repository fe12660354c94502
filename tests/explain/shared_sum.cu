/* tlbench
op: rmsnorm
args: x, w, y, cols, eps
groups: rows
local: 256
define: {SLOW: 1}
*/
// finds atomics at --set rows=16,cols=1024
__global__ void rmsnorm(const float *x, const float *w, float *y, int cols, float eps) {
    __shared__ float total;
    x += blockIdx.x * cols, y += blockIdx.x * cols;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    float sum = 0;
    for (int i = threadIdx.x; i < cols; i += 256)
        sum += x[i] * x[i];
    for (int away = 16; !SLOW && away; away /= 2)
        sum += __shfl_down_sync(~0U, sum, away);
    if (SLOW || threadIdx.x % 32 == 0)
        atomicAdd(&total, sum); // planted
    __syncthreads();
    float scale = rsqrtf(total / cols + eps);
    for (int i = threadIdx.x; i < cols; i += 256)
        y[i] = x[i] * scale * w[i];
}
