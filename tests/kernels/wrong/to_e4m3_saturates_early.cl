/* tlbench
op: ../ops/to_e4m3.py
args: x, y, n
global: n
local: 8
*/
// It takes the top exponent to be reserved, so it saturates from 240.
// expect: cause=wrong
kernel void to_e4m3(global const float *x, global uchar *y, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    float size = fmin(fabs(x[i]), 240.0f);
    uint bits = as_uint(size), odd = bits >> 20 & 1;
    uint code = size < 0x1p-6f ? (uint)rint(size * 512) : ((bits + 0x7FFFF + odd) >> 20) - 960;
    y[i] = code | (signbit(x[i]) ? 128 : 0);
}
