/* tlbench
op: sum_squares
args: x, state, y, n
groups: 4
local: 1
scratch: {state: "i32[2]"}
zero: state
require: n <= 2000
*/
// The block with the first ticket clears the sum, but the others do not wait for that.
// expect: cause=race
__global__ void sum_squares(const float *x, int *state, float *y, int n) {
    if (atomicAdd(state, 1) == 0)
        atomicExch(y, 0.f);
    float sum = 0;
    for (int i = blockIdx.x; i < n; i += gridDim.x)
        sum += x[i] * x[i];
    atomicAdd(y, sum);
}
