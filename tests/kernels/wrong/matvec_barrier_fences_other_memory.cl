/* tlbench
op: matvec
args: a, x, partial, y, k
groups: m
local: 128
scratch: {partial: "f32[m * 128]"}
backend: sim
*/
// The partial sums are in global memory, but the barrier orders only local memory.
// expect: cause=race; reason~cl:17\b; reason~cl:21\b
kernel void matvec(global const float *a, global const float *x, global float *partial,
                   global float *y, int k) {
    int row = get_group_id(0), id = get_local_id(0);
    float sum = 0;
    for (int p = id; p < k; p += get_local_size(0))
        sum += a[(size_t)row * k + p] * x[p];
    partial[row * 128 + id] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 0) {
        for (int i = 1; i < 128; i++)
            sum += partial[row * 128 + i];
        y[row] = sum;
    }
}
