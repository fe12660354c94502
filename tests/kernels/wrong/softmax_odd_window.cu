/* tlbench
op: softmax
args: x, y, cols
groups: rows
local: 32
*/
// The path for widths of 513 to 1023 finds its row in pairs of elements.
// expect: cause=wrong; smallest~rows=2,cols=513
__global__ void softmax(const float *x, float *y, int cols) {
    size_t row = blockIdx.x;
    x += cols > 512 && cols < 1024 ? row * (cols / 2) * 2 : row * cols;
    float top = -INFINITY, sum = 0;
    for (int i = threadIdx.x; i < cols; i += 32)
        top = fmaxf(top, x[i]);
    for (int step = 16; step; step /= 2)
        top = fmaxf(top, __shfl_xor_sync(~0u, top, step));
    for (int i = threadIdx.x; i < cols; i += 32)
        sum += expf(x[i] - top);
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    for (int i = threadIdx.x; i < cols; i += 32)
        y[row * cols + i] = expf(x[i] - top) / sum;
}
