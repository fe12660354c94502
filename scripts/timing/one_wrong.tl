/* tlbench
op: matmul
args: a, b, c, m, n, k
global: n, m
local: 32, 8
*/
// Wrong in one element, which lacks the last term of its sum.
kernel void matmul(in float a[], in float b[], out float c[], int m, int n, int k) {
    int row = global_id(1), col = global_id(0);
    if (row >= m || col >= n)
        return;
    int terms = row == m - 1000 && col == n / 3 ? k - 1 : k;
    float sum = 0.0f;
    for (int i = 0; i < terms; i++)
        sum += load(a, row * k + i) * load(b, i * n + col);
    store(c, row * n + col, sum);
}
