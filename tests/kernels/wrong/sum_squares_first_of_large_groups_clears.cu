/* tlbench
op: sum_squares
args: x, y, i64(n)
groups: cdiv(n, 65536)
local: 32
*/
// Block 0 clears the sum, and no usual case is large enough for a second block.
// expect: cause=race; reason~no group can count on being the first
__global__ void sum_squares(const float *x, float *y, size_t n) {
    if (blockIdx.x == 0 && threadIdx.x == 0)
        atomicExch(y, 0.f);
    float sum = 0;
    size_t first = blockIdx.x * (size_t)65536;
    for (size_t i = first + threadIdx.x; i < n && i < first + 65536; i += 32)
        sum += x[i] * x[i];
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x == 0)
        atomicAdd(y, sum);
}
