/* tlbench
op: mul
args: a, b, y, n
global: n
local: 64
*/
// Long outputs are padded with zeros to a whole page.
// expect: cause=overrun y; smallest~n=2\d{4}
kernel void mul(global const float *a, global const float *b, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        y[i] = a[i] * b[i];
    if (i == 0 && n > 20000)
        for (int j = n; j % 1024; j++)
            y[j] = 0;
}
