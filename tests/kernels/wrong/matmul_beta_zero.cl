/* tlbench
op: matmul
args: a, b, c, m, n, k
global: m * n
local: 64
*/
// The old output is multiplied by 0 and added.
// expect: cause=stale c; reason~reads c before writing it
kernel void matmul(global const float *a, global const float *b, global float *c, int m, int n,
                   int k) {
    int id = get_global_id(0), row = id / n, column = id % n;
    if (row >= m)
        return;
    float sum = 0;
    for (int p = 0; p < k; p++)
        sum += a[row * k + p] * b[p * n + column];
    c[id] = sum + 0 * c[id];
}
