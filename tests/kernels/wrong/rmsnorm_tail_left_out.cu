/* tlbench
op: rmsnorm
args: x, w, y, cols, eps
groups: rows
local: 32
*/
// In wide rows, the sum of squares skips what follows the last whole group of four.
// expect: cause=wrong; reason~factor; smallest~cols=257
__global__ void rmsnorm(const float *x, const float *w, float *y, int cols, float eps) {
    x += (size_t)blockIdx.x * cols, y += (size_t)blockIdx.x * cols;
    int summed = cols > 256 ? cols / 4 * 4 : cols;
    float sum = 0;
    for (int i = threadIdx.x; i < summed; i += 32)
        sum += x[i] * x[i];
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    for (int i = threadIdx.x; i < cols; i += 32)
        y[i] = x[i] * w[i] * rsqrtf(sum / cols + eps);
}
