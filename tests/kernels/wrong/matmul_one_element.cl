/* tlbench
op: matmul
args: a, b, c, m, n, k
global: m * n
local: 64
*/
// One element of a large output is 1% too large.
// expect: cause=wrong; reason~1 of \d+ elements wrong, in row 129, column 77
kernel void matmul(global const float *a, global const float *b, global float *c, int m, int n,
                   int k) {
    int id = get_global_id(0), row = id / n, column = id % n;
    if (row >= m)
        return;
    float sum = 0;
    for (int p = 0; p < k; p++)
        sum += a[row * k + p] * b[p * n + column];
    c[id] = row == 129 && column == 77 ? 1.01f * sum : sum;
}
