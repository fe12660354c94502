/* tlbench
op: softmax
args: x, y, cols
groups: rows
local: 64
*/
// No barrier lies between reading the warps' maxima and overwriting them with their sums.
// expect: cause=sanitizer; reason~[Rr]ace; flags=--sanitize --quick
__global__ void softmax(const float *x, float *y, int cols) {
    __shared__ float partial[2];
    x += (size_t)blockIdx.x * cols, y += (size_t)blockIdx.x * cols;
    float top = -INFINITY, sum = 0;
    for (int i = threadIdx.x; i < cols; i += 64)
        top = fmaxf(top, x[i]);
    for (int step = 16; step; step /= 2)
        top = fmaxf(top, __shfl_xor_sync(~0u, top, step));
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = top;
    __syncthreads();
    top = fmaxf(partial[0], partial[1]);
    for (int i = threadIdx.x; i < cols; i += 64)
        sum += expf(x[i] - top);
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = sum;
    __syncthreads();
    for (int i = threadIdx.x; i < cols; i += 64)
        y[i] = expf(x[i] - top) / (partial[0] + partial[1]);
}
