/* tlbench
op: matmul_i2s
args: a, b, c, m, n, k
global: m * n
local: 64
spare: {a: 3}
*/
// Sums the stored codes over whole bytes, past the end of a, and takes the activations off.
kernel void matmul_i2s(global const char *a, global const uchar *b, global float *c, int m, int n,
                       int k) {
    int id = get_global_id(0), bytes = (k + 3) / 4, sum = 0, activations = 0;
    if (id >= m * n)
        return;
    for (int p = 0; p < 4 * bytes; p++) {
        sum += a[id / n * k + p] * (b[id % n * bytes + p / 4] >> p % 4 * 2 & 3);
        activations += a[id / n * k + p];
    }
    c[id] = sum - activations;
}
