/* tlbench
op: matvec
dtype: f64
args: a, x, y, m, k
global: m
local: 8
*/
// Compensated summation.
kernel void matvec(global const double *a, global const double *x, global double *y, int m, int k) {
    int row = get_global_id(0);
    if (row >= m)
        return;
    double sum = 0, lost = 0;
    for (int p = 0; p < k; p++) {
        double term = a[row * k + p] * x[p] - lost, next = sum + term;
        lost = (next - sum) - term, sum = next;
    }
    y[row] = sum;
}
