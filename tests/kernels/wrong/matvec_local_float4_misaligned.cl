/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 4
backend: sim
*/
// The padding before the partial sums leaves them off a float4's alignment.
// expect: cause=misaligned; reason~cl:18\b
kernel void matvec(global const float *a, global const float *x, global float *y, int k) {
    local float padded[8] __attribute__((aligned(16)));
    int row = get_group_id(0), id = get_local_id(0);
    float sum = 0;
    for (int p = id; p < k; p += get_local_size(0))
        sum += a[(size_t)row * k + p] * x[p];
    padded[1 + id] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    float4 all = *(local float4 *)(padded + 1);
    if (id == 0)
        y[row] = all.x + all.y + all.z + all.w;
}
