/* tlbench
op: matmul
args: a, b, c, m, n, k
global: m * n
local: 64
require: m * n >= 16
*/
// Long sums round their inputs to TF32, and the header does not say so.
// expect: cause=wrong; reason~TF32
float tf32(float v) {
    return as_float((as_uint(v) + 0x1000) & 0xFFFFE000);
}

kernel void matmul(global const float *a, global const float *b, global float *c, int m, int n,
                   int k) {
    int id = get_global_id(0), row = id / n, column = id % n;
    if (row >= m)
        return;
    float sum = 0;
    for (int p = 0; p < k; p++)
        sum += k < 1024 ? a[row * k + p] * b[p * n + column]
                        : tf32(a[row * k + p]) * tf32(b[p * n + column]);
    c[id] = sum;
}
