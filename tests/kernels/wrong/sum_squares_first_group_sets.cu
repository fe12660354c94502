/* tlbench
op: sum_squares
args: x, y, n
groups: 4
local: 1
zero: y
backend: sim
*/
// Group 0 sets the sum and the others add to it, but nothing makes group 0 go first.
// expect: cause=race; reason~comes between
extern "C" __global__ void sum_squares(const float *x, float *y, int n) {
    float sum = 0;
    for (long long i = blockIdx.x; i < n; i += gridDim.x)
        sum += x[i] * x[i];
    if (blockIdx.x == 0)
        atomicExch(y, sum);
    else
        atomicAdd(y, sum);
}
