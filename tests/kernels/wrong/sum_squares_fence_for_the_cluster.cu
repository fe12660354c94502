/* tlbench
op: sum_squares
args: x, partial, finished, y, n
groups: 4
local: 1
scratch: {partial: "f32[4]", finished: "u32[1]"}
zero: finished
backend: sim
*/
// The last group adds the partial sums of two clusters, but the fence serves only one.
// expect: cause=race; reason~cu:17\b; reason~cu:20\b
extern "C" __global__ void __cluster_dims__(2, 1, 1)
    sum_squares(const float *x, float *partial, unsigned *finished, float *y, int n) {
    float sum = 0;
    for (long long i = blockIdx.x; i < n; i += gridDim.x)
        sum += x[i] * x[i];
    partial[blockIdx.x] = sum;
    asm volatile("fence.acq_rel.cluster;" ::: "memory");
    if (atomicAdd(finished, 1) == 3)
        *y = partial[0] + partial[1] + partial[2] + partial[3];
}
