/* tlbench
op: matmul_bias_relu_sum
args: a, b, bias, y, m, n, k
global: 1
*/
// One thread adds every output to one total, column by column.
kernel void matmul_bias_relu_sum(global const float *a, global const float *b,
                                 global const float *bias, global float *y, int m, int n, int k) {
    float total = 0;
    for (int i = 0; i < m * n; i++) {
        float sum = 0;
        for (int p = 0; p < k; p++)
            sum += a[i % m * k + p] * b[p * n + i / m];
        total += fmax(sum + bias[i / m], 0);
    }
    *y = total;
}
