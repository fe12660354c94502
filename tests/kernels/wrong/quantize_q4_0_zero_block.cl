/* tlbench
op: quantize_q4_0
args: x, y, n / 32
global: n / 32
local: 8
*/
// An all-zero block multiplies 0 by infinity and gets the code 0 instead of 8.
// expect: cause=wrong; pattern=zeros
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
    float d = extreme / -8, inverse = 1 / d;
    vstore_half(d, 0, (global half *)y);
    for (int i = 0; i < 16; i++)
        y[2 + i] = code(x[i] * inverse) | code(x[i + 16] * inverse) << 4;
}
