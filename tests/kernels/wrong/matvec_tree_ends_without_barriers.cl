/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 64
backend: sim
*/
// The last steps of the tree count on threads that move in step.
// expect: cause=race; reason~cl:21\b; reason~partial
kernel void matvec(global const float *a, global const float *x, global float *y, int k) {
    local float partial[64];
    int row = get_group_id(0), id = get_local_id(0);
    float sum = 0;
    for (int p = id; p < k; p += get_local_size(0))
        sum += a[(size_t)row * k + p] * x[p];
    partial[id] = sum;
    for (int step = 32; step; step /= 2) {
        if (step >= 8)
            barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            partial[id] += partial[id + step];
    }
    if (id == 0)
        y[row] = partial[0];
}
