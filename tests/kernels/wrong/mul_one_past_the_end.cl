/* tlbench
op: mul
args: a, b, y, n
global: n
local: 64
*/
// The bound is <=, so one guard is computed from the others.
// expect: cause=overrun y; reason~past the end of y by 1 element
kernel void mul(global const float *a, global const float *b, global float *y, int n) {
    int i = get_global_id(0);
    if (i <= n)
        y[i] = a[i] * b[i];
}
