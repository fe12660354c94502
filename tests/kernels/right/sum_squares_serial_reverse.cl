/* tlbench
op: sum_squares
args: x, y, n
global: 1
*/
// One thread adds everything, from the end.
kernel void sum_squares(global const float *x, global float *y, int n) {
    float sum = 0;
    while (n--)
        sum += x[n] * x[n];
    *y = sum;
}
