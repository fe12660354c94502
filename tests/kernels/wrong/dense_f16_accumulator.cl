/* tlbench
op: dense
dtype: f16
args: x, w, bias, y, m, n, k
global: m * n
local: 64
*/
// The sum is kept in f16.
// expect: cause=wrong; reason~f16
float to_f16(float v) {
    ushort bits;
    vstore_half(v, 0, (half *)&bits);
    return vload_half(0, (half *)&bits);
}

kernel void dense(global const half *x, global const half *w, global const half *bias,
                  global half *y, int m, int n, int k) {
    int id = get_global_id(0);
    if (id >= m * n)
        return;
    float sum = vload_half(id % n, bias);
    for (int p = 0; p < k; p++)
        sum = to_f16(sum + vload_half(id / n * k + p, x) * vload_half(id % n * k + p, w));
    vstore_half(sum, id, y);
}
