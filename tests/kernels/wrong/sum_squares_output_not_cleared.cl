/* tlbench
op: sum_squares
args: x, y, n
global: 1
*/
// Adds to the output, and the header lacks `zero`.
// expect: cause=stale y; reason~zero: y
kernel void sum_squares(global const float *x, global float *y, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * x[i];
    *y += sum;
}
