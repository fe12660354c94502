/* tlbench
op: quantize_q4_0
args: x, y, n / 32
global: n / 32
local: 8
*/
// Packs neighbours into a byte, instead of elements 16 apart.
// expect: cause=wrong
int code(float v) {
    return min(15, convert_int_sat(v + 8.5f));
}

kernel void quantize_q4_0(global const float *x, global uchar *y, int blocks) {
    int block = get_global_id(0);
    if (block >= blocks)
        return;
    x += block * 32, y += block * 18;
    float extreme = 0;
    for (int i = 0; i < 32; i++)
        extreme = fabs(x[i]) > fabs(extreme) ? x[i] : extreme;
    float d = extreme / -8, inverse = d == 0 ? 0 : 1 / d;
    vstore_half(d, 0, (global half *)y);
    for (int i = 0; i < 16; i++)
        y[2 + i] = code(x[2 * i] * inverse) | code(x[2 * i + 1] * inverse) << 4;
}
