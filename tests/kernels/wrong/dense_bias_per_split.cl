/* tlbench
op: dense
args: x, w, bias, y, m, n, k
global: m * n
local: 64
*/
// Each slice of 4096 terms adds the bias again.
// expect: cause=wrong; smallest~k=4097
kernel void dense(global const float *x, global const float *w, global const float *bias,
                  global float *y, int m, int n, int k) {
    int id = get_global_id(0);
    if (id >= m * n)
        return;
    float sum = 0;
    for (int p = 0; p < k; p++)
        sum += x[id / n * k + p] * w[id % n * k + p] + (p % 4096 ? 0 : bias[id % n]);
    y[id] = sum;
}
