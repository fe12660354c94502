/* tlbench
op: matmul
args: a, b, c, m, n, k, batch, trans_a, trans_b
global: batch * m * n
local: 64
*/
// With both inputs transposed, every layer reads the first b.
// expect: cause=wrong; smallest~trans_a=1,trans_b=1,batch=2
kernel void matmul(global const float *a, global const float *b, global float *c, int m, int n,
                   int k, int batch, int trans_a, int trans_b) {
    int id = get_global_id(0), layer = id / (m * n), row = id / n % m, column = id % n;
    if (layer >= batch)
        return;
    a += layer * m * k, b += trans_a && trans_b ? 0 : layer * k * n;
    float sum = 0;
    for (int p = 0; p < k; p++) {
        float left = a[trans_a ? p * m + row : row * k + p];
        float right = b[trans_b ? column * k + p : p * n + column];
        sum += left * right;
    }
    c[id] = sum;
}
