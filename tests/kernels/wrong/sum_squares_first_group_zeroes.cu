/* tlbench
op: sum_squares
args: x, y, n
groups: 4
local: 1
zero: y
backend: sim
*/
// Group 0 begins by zeroing the sum, but nothing makes group 0 go first.
// expect: cause=race; reason~first group
extern "C" __global__ void sum_squares(const float *x, float *y, int n) {
    if (blockIdx.x == 0)
        atomicExch(y, 0.0f);
    __syncthreads();
    float sum = 0;
    for (long long i = blockIdx.x; i < n; i += gridDim.x)
        sum += x[i] * x[i];
    atomicAdd(y, sum);
}
