/* tlbench
op: matmul_bias_relu_sum
args: a, b, bias, y, m, n, k
global: 1
*/
// The rows that pad a tall last tile add their bias to the sum.
// expect: cause=wrong; smallest~m=65
kernel void matmul_bias_relu_sum(global const float *a, global const float *b,
                                 global const float *bias, global float *y, int m, int n, int k) {
    float total = 0;
    for (int row = 0; row < (m > 64 ? (m + 7) / 8 * 8 : m); row++) {
        float of_row = 0;
        for (int column = 0; column < n; column++) {
            float sum = bias[column];
            for (int p = 0; p < k && row < m; p++)
                sum += a[row * k + p] * b[p * n + column];
            of_row += fmax(sum, 0);
        }
        total += of_row;
    }
    *y = total;
}
