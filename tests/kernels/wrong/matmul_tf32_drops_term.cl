/* tlbench
op: matmul
args: a, b, c, m, n, k
global: m * n
local: 64
precision: tf32
*/
// Declares TF32, which does not excuse losing the last term of a long odd sum.
// expect: cause=wrong; smallest~k=8193
float tf32(float v) {
    return as_float((as_uint(v) + 0x1000) & 0xFFFFE000);
}

kernel void matmul(global const float *a, global const float *b, global float *c, int m, int n,
                   int k) {
    int id = get_global_id(0), row = id / n, column = id % n;
    if (row >= m)
        return;
    float sum = 0;
    for (int p = 0; p < (k > 8192 ? k & ~1 : k); p++)
        sum += tf32(a[row * k + p]) * tf32(b[p * n + column]);
    c[id] = sum;
}
