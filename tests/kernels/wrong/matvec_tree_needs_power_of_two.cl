/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: min(k, 64)
*/
// The group is as wide as the row, and its tree needs a power of two.
// expect: cause=wrong
kernel void matvec(global const float *a, global const float *x, global float *y, int k) {
    local float partial[64];
    int row = get_group_id(0), id = get_local_id(0);
    float sum = 0;
    for (int p = id; p < k; p += get_local_size(0))
        sum += a[row * k + p] * x[p];
    partial[id] = sum;
    for (int step = get_local_size(0) / 2; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            partial[id] += partial[id + step];
    }
    if (id == 0)
        y[row] = partial[0];
}
