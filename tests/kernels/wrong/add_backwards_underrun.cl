/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
*/
// Runs backwards, one element too far.
// expect: cause=underrun y; reason~before the start of y by 1 element
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    int i = n - 1 - get_global_id(0);
    if (i >= -1)
        y[i] = a[i] + b[i];
}
