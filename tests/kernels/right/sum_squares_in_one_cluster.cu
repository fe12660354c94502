/* tlbench
op: sum_squares
args: x, partial, finished, y, n
groups: 2
local: 1
scratch: {partial: "f32[2]", finished: "u32[1]"}
zero: finished
require: n <= 4096
backend: sim
*/
// A fence for the cluster is enough where there is only one.
extern "C" __global__ void __cluster_dims__(2, 1, 1)
    sum_squares(const float *x, float *partial, unsigned *finished, float *y, int n) {
    float sum = 0;
    for (int i = blockIdx.x; i < n; i += gridDim.x)
        sum += x[i] * x[i];
    partial[blockIdx.x] = sum;
    asm volatile("fence.acq_rel.cluster;" ::: "memory");
    if (atomicAdd(finished, 1) == 1)
        *y = partial[0] + partial[1];
}
