/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 96
backend: sim
require: m * k <= 20000 && m <= 300
*/
// The last subgroup may be short, and a variable that only one lane sets is broadcast.
kernel void matvec(global const float *a, global const float *x, global float *y, int k) {
    local float partial[96];
    int row = get_group_id(0), id = get_local_id(0);
    float sum = 0;
    for (int p = id; p < k; p += get_local_size(0))
        sum += a[(size_t)row * k + p] * x[p];
    sum = sub_group_reduce_add(sum);
    if (get_sub_group_local_id() == 0)
        partial[get_sub_group_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    float total;
    if (get_sub_group_local_id() == 0) {
        total = 0;
        for (int i = 0; i < get_num_sub_groups(); i++)
            total += partial[i];
    }
    total = sub_group_broadcast(total, 0);
    if (id == 95)
        y[row] = total;
}
