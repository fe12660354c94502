/* tlbench
op: softmax
args: x, y, cols
groups: rows
local: 32
*/
// The maximum starts at 0, so a very negative row underflows to 0 / 0.
// expect: cause=nan; pattern=shifted|huge|large|outliers
__global__ void softmax(const float *x, float *y, int cols) {
    x += (size_t)blockIdx.x * cols, y += (size_t)blockIdx.x * cols;
    float top = 0, sum = 0;
    for (int i = threadIdx.x; i < cols; i += 32)
        top = fmaxf(top, x[i]);
    for (int step = 16; step; step /= 2)
        top = fmaxf(top, __shfl_xor_sync(~0u, top, step));
    for (int i = threadIdx.x; i < cols; i += 32)
        sum += expf(x[i] - top);
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    for (int i = threadIdx.x; i < cols; i += 32)
        y[i] = expf(x[i] - top) / sum;
}
