/* tlbench
op: matmul
args: a, b, c, m, n, k, batch, trans_a, trans_b
global: batch * m * n
local: 64
require: m % 256 == 0 && n == 128 && k % 32 == 0
*/
// Takes tiles of k in pairs, though `require` only promises whole tiles.
// expect: cause=wrong; smallest=m=256,n=128,k=96
kernel void matmul(global const float *a, global const float *b, global float *c, int m, int n,
                   int k, int batch, int trans_a, int trans_b) {
    int id = get_global_id(0), layer = id / (m * n), row = id / n % m, column = id % n;
    if (layer >= batch)
        return;
    a += layer * m * k, b += layer * k * n;
    float sum = 0;
    for (int p = 0; p < (k > 64 ? k / 64 * 64 : k); p++) {
        float left = a[trans_a ? p * m + row : row * k + p];
        float right = b[trans_b ? column * k + p : p * n + column];
        sum += left * right;
    }
    c[id] = sum;
}
