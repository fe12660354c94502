/* tlbench
op: matmul
args: a, b, c, n, k
global: m * n
local: 64
require: m % 256 == 0 && n == 3 * k && k % 7 == 2
*/
// No bounds test, for shapes that no sweep would meet.
kernel void matmul(global const float *a, global const float *b, global float *c, int n, int k) {
    int id = get_global_id(0);
    float sum = 0;
    for (int p = k; p--;)
        sum += a[id / n * k + p] * b[p * n + id % n];
    c[id] = sum;
}
