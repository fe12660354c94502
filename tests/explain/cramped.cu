/* tlbench
op: rmsnorm
args: x, w, y, eps
groups: rows / 4
local: 32, 4
require: [cols == 2048, rows % 4 == 0]
define: {SLOW: 1}
*/
// finds spills at --set rows=32,cols=2048
__global__ void __launch_bounds__(128, SLOW ? 16 : 1)
    rmsnorm(const float *x, const float *w, float *y, float eps) {
    int first = (blockIdx.x * 4 + threadIdx.y) * 2048 + threadIdx.x;
    float held[64], sum = 0;
#pragma unroll
    for (int k = 0; k < 64; k++) {
        held[k] = x[first + 32 * k];
        sum += held[k] * held[k];
    }
    for (int away = 16; away; away /= 2)
        sum += __shfl_xor_sync(~0U, sum, away);
    float scale = rsqrtf(sum / 2048 + eps);
#pragma unroll
    for (int k = 0; k < 64; k++)
        y[first + 32 * k] = held[k] * scale * w[threadIdx.x + 32 * k];
}
