/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 64
require: subgroup_size >= 32
backend: sim
*/
// With 64 lanes there is one subgroup, and the second partial sum is never written.
// expect: cause=unset; reason~cl:22\b; reason~partial
kernel void matvec(global const float *a, global const float *x, global float *y, int k) {
    local float partial[2];
    int row = get_group_id(0), id = get_local_id(0);
    float sum = 0;
    for (int p = id; p < k; p += get_local_size(0))
        sum += a[(size_t)row * k + p] * x[p];
    sum = sub_group_reduce_add(sum);
    if (get_sub_group_local_id() == 0)
        partial[get_sub_group_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 0)
        y[row] = partial[0] + partial[1];
}
