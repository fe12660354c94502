/* tlbench
op: sum_squares
args: x, turn, y, n
groups: 4
local: 1
scratch: {turn: "i32[2]"}
zero: turn
require: n <= 2000
*/
// Blocks add in turn, but the load that waits is atomic only within its own block.
// expect: cause=race; reason~does not hold against other groups
__global__ void sum_squares(const float *x, int *turn, float *y, int n) {
    float sum = 0;
    for (int i = blockIdx.x; i < n; i += gridDim.x)
        sum += x[i] * x[i];
    for (int now = -1; now != blockIdx.x;)
        asm volatile("ld.acquire.cta.s32 %0, [%1];" : "=r"(now) : "l"(turn) : "memory");
    *y = blockIdx.x ? *y + sum : sum;
    asm volatile("st.release.gpu.s32 [%0], %1;" ::"l"(turn), "r"(blockIdx.x + 1) : "memory");
}
