/* tlbench
op: matmul
args: a, b, c, m, n, k
global: m * n
local: 64
require: m >= 3 && n >= 3
*/
// Writes the output column by column.
// expect: cause=wrong; reason~transposed
kernel void matmul(global const float *a, global const float *b, global float *c, int m, int n,
                   int k) {
    int id = get_global_id(0), row = id / n, column = id % n;
    if (row >= m)
        return;
    float sum = 0;
    for (int p = 0; p < k; p++)
        sum += a[row * k + p] * b[p * n + column];
    c[column * m + row] = sum;
}
