/* tlbench
op: softmax
args: x, y, cols
groups: rows
local: 32
require: cols == 1024
define: {SLOW: 1}
*/
// finds private_memory at --set rows=8,cols=1024
__global__ void softmax(const float *x, float *y, int cols) {
    x += blockIdx.x * cols + threadIdx.x, y += blockIdx.x * cols + threadIdx.x;
    float held[32], top = -INFINITY, sum = 0;
#pragma unroll
    for (int k = 0; k < 32; k++)
        top = fmaxf(top, held[k] = x[32 * k]);
    for (int away = 16; away; away /= 2)
        top = fmaxf(top, __shfl_xor_sync(~0U, top, away));
#pragma unroll
    for (int k = 0; k < 32; k++)
        sum += __expf(held[SLOW ? (k + threadIdx.x) % 32 : k] - top); // planted
    for (int away = 16; away; away /= 2)
        sum += __shfl_xor_sync(~0U, sum, away);
    float scale = 1 / sum;
#pragma unroll
    for (int k = 0; k < 32; k++)
        y[32 * k] = __expf(held[k] - top) * scale;
}
