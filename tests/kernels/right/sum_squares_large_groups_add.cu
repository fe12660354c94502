/* tlbench
op: sum_squares
args: x, y, i64(n)
groups: cdiv(n, 65536)
local: 32
zero: y
backend: sim
*/
// No usual case is large enough for a second block.
__global__ void sum_squares(const float *x, float *y, size_t n) {
    float sum = 0;
    size_t first = blockIdx.x * (size_t)65536;
    for (size_t i = first + threadIdx.x; i < n && i < first + 65536; i += 32)
        sum += x[i] * x[i];
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x == 0)
        atomicAdd(y, sum);
}
