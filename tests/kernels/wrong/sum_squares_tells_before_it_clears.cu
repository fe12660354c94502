/* tlbench
op: sum_squares
args: x, state, y, n
groups: 2
local: 1
scratch: {state: "i32[2]"}
zero: state
require: n <= 2000
*/
// Block 0 says that the sum is cleared, and only then clears it.
// expect: cause=race
__global__ void sum_squares(const float *x, int *state, float *y, int n) {
    if (blockIdx.x == 0) {
        atomicExch(state, 1);
        atomicExch(y, 0.f);
    }
    float sum = 0;
    for (int i = blockIdx.x; i < n; i += gridDim.x)
        sum += x[i] * x[i];
    while (!atomicAdd(state, 0)) {
    }
    __threadfence();
    atomicAdd(y, sum);
}
