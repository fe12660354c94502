/* tlbench
op: matvec
args: a, x, y, m, k
global: m
local: 4
*/
// No barrier keeps the next tile of x from overwriting the one in use.
// expect: cause=sanitizer; reason~race; device=software; flags=--sanitize --quick
kernel void matvec(global const float *a, global const float *x, global float *y, int m, int k) {
    local float tile[128];
    int row = min((int)get_global_id(0), m - 1);
    float sum = 0;
    for (int first = 0; first < k; first += 128) {
        for (int p = get_local_id(0); p < 128 && first + p < k; p += 4)
            tile[p] = x[first + p];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int p = 0; p < 128 && first + p < k; p++)
            sum += a[row * k + first + p] * tile[p];
    }
    if (get_global_id(0) < m)
        y[row] = sum;
}
