/* tlbench
op: sum_squares
args: x, turn, y, n
groups: 4
local: 1
scratch: {turn: "i32[2]"}
zero: turn
require: n <= 2000
*/
// Blocks add in turn. One that shares a cache with an earlier one may find that one's sum there.
// expect: cause=race; reason~a cache may still hold the old value
__global__ void sum_squares(const float *x, int *turn, float *y, int n) {
    float sum = 0;
    for (int i = blockIdx.x; i < n; i += gridDim.x)
        sum += x[i] * x[i];
    for (int now = -1; now != blockIdx.x;)
        asm volatile("ld.relaxed.gpu.s32 %0, [%1];" : "=r"(now) : "l"(turn) : "memory");
    *y = blockIdx.x ? *y + sum : sum;
    asm volatile("st.release.gpu.s32 [%0], %1;" ::"l"(turn), "r"(blockIdx.x + 1) : "memory");
}
