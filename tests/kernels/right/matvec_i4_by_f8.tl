/* tlbench
op: matvec
dtype: f16
types: {a: i4, x: f8e4m3, y: f32}
args: a, x, y, m, k
global: m
local: 64
require: k <= 4096
*/
// Each of its tensors has another type.
kernel void matvec(in i4 a[], in f8e4m3 x[], out float y[], int m, int k) {
    int row = global_id(0);
    if (row >= m)
        return;
    float total = 0.0f;
    for (int i = 0; i < k; i++)
        total += float(load(a, row * k + i)) * load(x, i);
    store(y, row, total);
}
