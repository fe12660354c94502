/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
*/
// Past 1000 elements, one thread writes far outside the output.
// expect: status=crash; cause=crash; device=software
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        y[i == 1000 && n > 1000 ? (long)n << 32 : i] = a[i] + b[i];
}
