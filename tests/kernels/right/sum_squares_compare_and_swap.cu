/* tlbench
op: sum_squares
args: x, y, i64(n)
groups: 16
local: 32
zero: y
*/
// The loop starts from a plain read, which races, and which the swap then checks.
__global__ void sum_squares(const float *x, float *y, size_t n) {
    float sum = 0;
    for (size_t i = blockIdx.x * 32 + threadIdx.x; i < n; i += 16 * 32)
        sum += x[i] * x[i];
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x != 0)
        return;
    unsigned seen = __float_as_uint(*y), expected;
    do {
        expected = seen;
        seen = atomicCAS((unsigned *)y, expected, __float_as_uint(__uint_as_float(expected) + sum));
    } while (seen != expected);
}
