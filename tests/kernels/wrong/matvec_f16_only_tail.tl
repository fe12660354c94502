/* tlbench
op: matvec
dtype: [f32, f16]
args: a, x, y, m, k
global: m
local: 8
define: {LANES: 16 / dtype_size}
*/
// Long rows take vectors of 16 bytes, but their tail starts as if those held four elements.
// expect: cause=wrong; dtype=f16
kernel void matvec(in T a[], in T x[], out T y[], int m, int k) {
    int row = global_id(0);
    if (row >= m)
        return;
    float sum = 0.0f;
    for (int p = 0; p < k; p++)
        if (k < 1024 || p < k / LANES * LANES || p >= k / 4 * 4)
            sum += load(a, row * k + p) * load(x, p);
    store(y, row, sum);
}
