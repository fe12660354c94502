/* tlbench
op: sum_squares
args: x, y, n
groups: 4
local: 1
zero: y
backend: sim
*/
// Both steps are atomic, but another group may come between them.
// expect: cause=race; reason~cu:15\b; reason~comes between
extern "C" __global__ void sum_squares(const float *x, float *y, int n) {
    float sum = 0;
    for (long long i = blockIdx.x; i < n; i += gridDim.x)
        sum += x[i] * x[i];
    atomicExch(y, atomicAdd(y, 0.0f) + sum);
}
