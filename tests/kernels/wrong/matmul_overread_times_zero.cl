/* tlbench
op: matmul
args: a, b, c, m, n, k
global: m * n
local: 64
*/
// Only b is masked in the last step of k, so a is read past its end and multiplied by 0.
// expect: cause=overread a; reason~past the end of a
kernel void matmul(global const float *a, global const float *b, global float *c, int m, int n,
                   int k) {
    int id = get_global_id(0), row = id / n, column = id % n;
    if (row >= m)
        return;
    float sum = 0;
    for (int p = 0; p < (k + 7) / 8 * 8; p++)
        sum += a[row * k + p] * (p < k ? b[p * n + column] : 0);
    c[id] = sum;
}
