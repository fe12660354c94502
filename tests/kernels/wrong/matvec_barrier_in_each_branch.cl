/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 64
backend: sim
*/
// Each branch has a barrier of its own, and an optimiser would make one of them.
// expect: cause=barrier; reason~cl:17\b; reason~cl:23\b
kernel void matvec(global const float *a, global const float *x, global float *y, int k) {
    local float partial[64];
    int row = get_group_id(0), id = get_local_id(0);
    float sum = 0;
    for (int p = id; p < k; p += get_local_size(0))
        sum += a[(size_t)row * k + p] * x[p];
    if (id == 0) {
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 1; i < 64; i++)
            sum += partial[i];
        y[row] = sum;
    } else {
        partial[id] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
