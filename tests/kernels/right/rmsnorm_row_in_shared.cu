/* tlbench
op: rmsnorm
args: x, w, y, cols, eps
groups: rows
local: 32
shared: 4 * cols
require: 4 * cols <= max_shared
*/
// Keeps the row in dynamic shared memory, which passes 48 KB in wide rows.
__global__ void rmsnorm(const float *x, const float *w, float *y, int cols, float eps) {
    extern __shared__ float row[];
    x += (size_t)blockIdx.x * cols, y += (size_t)blockIdx.x * cols;
    float sum = 0;
    for (int i = threadIdx.x; i < cols; i += 32)
        row[i] = x[i], sum += row[i] * row[i];
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    for (int i = threadIdx.x; i < cols; i += 32)
        y[i] = row[i] * w[i] * rsqrtf(sum / cols + eps);
}
