/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 8
*/
// No barrier follows the stores. Threads that run in order, or in step, get right values.
// expect: cause=sanitizer; reason~race; device=software; flags=--sanitize --quick
kernel void matvec(global const float *a, global const float *x, global float *y, int k) {
    local float partial[8];
    int row = get_group_id(0), id = get_local_id(0);
    float sum = 0;
    for (int p = id; p < k; p += 8)
        sum += a[row * k + p] * x[p];
    partial[id] = sum;
    if (id == 7) {
        for (int i = 0; i < 7; i++)
            sum += partial[i];
        y[row] = sum;
    }
}
