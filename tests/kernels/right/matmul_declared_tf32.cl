/* tlbench
op: matmul
args: a, b, c, m, n, k
global: m * n
local: 64
precision: tf32
*/
// Truncates its inputs to TF32, as the header declares.
float tf32(float v) {
    return as_float(as_uint(v) & 0xFFFFE000);
}

kernel void matmul(global const float *a, global const float *b, global float *c, int m, int n,
                   int k) {
    int id = get_global_id(0), row = id / n, column = id % n;
    if (row >= m)
        return;
    float sum = 0;
    for (int p = 0; p < k; p++)
        sum += tf32(a[row * k + p]) * tf32(b[p * n + column]);
    c[id] = sum;
}
