/* tlbench
op: dense
dtype: f16
args: x, w, bias, y, m, n, k
global: m * n
local: 64
precision: f16_sum
*/
// Keeps the sum in f16 between steps of 16, as tensor cores do and as the header declares.
kernel void dense(global const half *x, global const half *w, global const half *bias,
                  global half *y, int m, int n, int k) {
    int id = get_global_id(0);
    if (id >= m * n)
        return;
    vstore_half(vload_half(id % n, bias), id, y);
    for (int first = 0; first < k; first += 16) {
        float sum = vload_half(id, y);
        for (int p = first; p < min(first + 16, k); p++)
            sum += vload_half(id / n * k + p, x) * vload_half(id % n * k + p, w);
        vstore_half(sum, id, y);
    }
}
