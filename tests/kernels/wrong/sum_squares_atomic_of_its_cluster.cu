/* tlbench
op: sum_squares
args: x, y, n
groups: 4
local: 1
zero: y
backend: sim
*/
// The groups of two clusters add with an atomic that is for one cluster only.
// expect: cause=race; reason~scope
extern "C" __global__ void __cluster_dims__(2, 1, 1) sum_squares(const float *x, float *y, int n) {
    float sum = 0;
    for (long long i = blockIdx.x; i < n; i += gridDim.x)
        sum += x[i] * x[i];
    asm volatile("red.relaxed.cluster.global.add.f32 [%0], %1;" ::"l"(y), "f"(sum) : "memory");
}
