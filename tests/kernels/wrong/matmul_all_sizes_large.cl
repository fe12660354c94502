/* tlbench
op: matmul
args: a, b, c, m, n, k, batch, trans_a, trans_b
global: batch * m * n
local: 64
*/
// The path for m, n and k of 96 or more skips the last row of a partial tile.
// expect: cause=unwritten; reason~last row
kernel void matmul(global const float *a, global const float *b, global float *c, int m, int n,
                   int k, int batch, int trans_a, int trans_b) {
    int id = get_global_id(0), layer = id / (m * n), row = id / n % m, column = id % n;
    if (layer >= batch)
        return;
    a += layer * m * k, b += layer * k * n;
    float sum = 0;
    for (int p = 0; p < k; p++) {
        float left = a[trans_a ? p * m + row : row * k + p];
        float right = b[trans_b ? column * k + p : p * n + column];
        sum += left * right;
    }
    if (min(min(m, n), k) < 96 || m % 32 == 0 || row < m - 1)
        c[id] = sum;
}
