/* tlbench
op: matvec
dtype: f64
args: a, x, y, m, k
global: m
local: 8
*/
// The sum of doubles is a float.
// expect: cause=wrong; reason~f32 rounding
kernel void matvec(global const double *a, global const double *x, global double *y, int m, int k) {
    int row = get_global_id(0);
    if (row >= m)
        return;
    float sum = 0;
    for (int p = 0; p < k; p++)
        sum += a[row * k + p] * x[p];
    y[row] = sum;
}
