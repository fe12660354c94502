/* tlbench
op: matmul
args: a, b, c, m, n, k, alpha, beta
global: m * n
local: 64
*/
// Where beta is 0, it still multiplies the old output by it.
// expect: cause=stale c
kernel void gemm(global const float *a, global const float *b, global float *c, int m, int n, int k,
                 float alpha, float beta) {
    int id = get_global_id(0), row = id / n, column = id % n;
    if (row >= m)
        return;
    float sum = 0, old = beta * c[id];
    for (int p = 0; p < k; p++)
        sum += a[row * k + p] * b[p * n + column];
    c[id] = alpha * sum + old;
}
