/* tlbench
op: ../ops/to_e4m3.py
args: x, y, n
global: n
local: 8
*/
// It rounds to even by adding to the bits.
kernel void to_e4m3(global const float *x, global uchar *y, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    float size = fmin(fabs(x[i]), 448.0f);
    uint bits = as_uint(size), odd = bits >> 20 & 1;
    uint code = size < 0x1p-6f ? (uint)rint(size * 512) : ((bits + 0x7FFFF + odd) >> 20) - 960;
    y[i] = code | (signbit(x[i]) ? 128 : 0);
}
