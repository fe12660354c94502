/* tlbench
op: mul
args: a, b, y, n
global: n
local: 64
*/
// Long inputs keep the product in their last element.
// expect: cause=modified b; smallest=n=5001
kernel void mul(global const float *a, global float *b, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        y[i] = a[i] * b[i];
    if (i == n - 1 && n > 5000)
        b[i] = y[i];
}
