/* tlbench
op: matvec
args: a, x, y, m, k, stride(a, 0), stride(a, 1), stride(x, 0), stride(y, 0)
global: m
local: 64
empty: m, k
*/
// Takes every stride of every tensor, and sizes of 0.
kernel void matvec(global const float *a, global const float *x, global float *y, int m, int k,
                   int a_row, int a_col, int x_step, int y_step) {
    int row = get_global_id(0);
    if (row >= m)
        return;
    float sum = 0, lost = 0;
    for (int j = 0; j < k; j++) {
        float term = a[row * a_row + j * a_col] * x[j * x_step] - lost, next = sum + term;
        lost = isfinite(next) ? next - sum - term : 0;
        sum = next;
    }
    y[row * y_step] = sum;
}
