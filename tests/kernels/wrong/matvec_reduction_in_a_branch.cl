/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 32
backend: sim
*/
// Threads without an element stay out of a reduction that needs all lanes.
// expect: cause=subgroup; reason~cl:17\b
kernel void matvec(global const float *a, global const float *x, global float *y, int k) {
    local float total;
    int row = get_group_id(0), id = get_local_id(0);
    float sum = 0;
    for (int p = id; p < k; p += get_local_size(0))
        sum += a[(size_t)row * k + p] * x[p];
    if (id < k) {
        sum = sub_group_reduce_add(sum);
        if (id == 0)
            total = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 31)
        y[row] = total;
}
