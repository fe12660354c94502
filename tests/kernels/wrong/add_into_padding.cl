/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
*/
// Adds 1 to what follows the output, which leaves a NaN there as it was.
// expect: cause=overrun y
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        y[i] = a[i] + b[i];
    else if (i == n)
        y[i] += 1;
}
