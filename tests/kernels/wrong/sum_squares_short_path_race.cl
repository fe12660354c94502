/* tlbench
op: sum_squares
args: x, y, n
groups: 1
local: 64
*/
// Short inputs go without the barrier.
// expect: cause=sanitizer; reason~race; device=software; flags=--sanitize --quick
kernel void sum_squares(global const float *x, global float *y, int n) {
    local float partial[64];
    int id = get_local_id(0);
    float sum = 0;
    for (int i = id; i < n; i += 64)
        sum += x[i] * x[i];
    partial[id] = sum;
    if (n > 64)
        barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 63) {
        for (int i = 0; i < 63; i++)
            sum += partial[i];
        y[0] = sum;
    }
}
