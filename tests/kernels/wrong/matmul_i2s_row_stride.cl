/* tlbench
op: matmul_i2s
args: a, b, c, m, n, k
global: m * n
local: 64
*/
// Rounds the bytes of a row down.
// expect: cause=wrong
kernel void matmul_i2s(global const char *a, global const uchar *b, global float *c, int m, int n,
                       int k) {
    int id = get_global_id(0), total = 0;
    if (id >= m * n)
        return;
    a += id / n * k, b += id % n * (k / 4);
    for (int lane = 0; lane < 8; lane++) {
        int sum = 0;
        for (int p = lane; p < k; p += 8)
            sum += a[p] * ((b[p / 4] >> p % 4 * 2 & 3) - 1);
        total += sum;
    }
    c[id] = total;
}
