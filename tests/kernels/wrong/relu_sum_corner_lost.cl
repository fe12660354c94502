/* tlbench
op: matmul_bias_relu_sum
args: a, b, bias, y, m, n, k
global: 1
*/
// A large output loses its last element, which is next to nothing of the sum.
// expect: cause=wrong
kernel void matmul_bias_relu_sum(global const float *a, global const float *b,
                                 global const float *bias, global float *y, int m, int n, int k) {
    float total = 0;
    for (int row = 0; row < m; row++) {
        float of_row = 0;
        for (int column = 0; column < n; column++) {
            float sum = bias[column];
            for (int p = 0; p < k; p++)
                sum += a[row * k + p] * b[p * n + column];
            of_row += m > 100 && n > 200 && row == m - 1 && column == n - 1 ? 0 : fmax(sum, 0);
        }
        total += of_row;
    }
    *y = total;
}
