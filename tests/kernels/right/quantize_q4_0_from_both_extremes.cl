/* tlbench
op: quantize_q4_0
args: x, y, n / 32
global: n / 32
local: 8
*/
// Finds the scale from a minimum and a maximum, and divides by it.
int code(float v, float d) {
    return d == 0 ? 8 : min(15, (int)rint(v / d) + 8);
}

kernel void quantize_q4_0(global const float *x, global uchar *y, int blocks) {
    int block = get_global_id(0);
    if (block >= blocks)
        return;
    x += block * 32, y += block * 18;
    float low = 0, high = 0;
    for (int i = 0; i < 32; i++)
        low = fmin(low, x[i]), high = fmax(high, x[i]);
    float d = (high > -low ? high : low) / -8;
    vstore_half(d, 0, (global half *)y);
    for (int i = 0; i < 16; i++)
        y[2 + i] = code(x[i], d) | code(x[i + 16], d) << 4;
}
