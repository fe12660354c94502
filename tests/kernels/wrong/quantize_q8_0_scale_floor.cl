/* tlbench
op: quantize_q8_0
args: x, y, n / 32
global: n / 32
local: 8
*/
// Keeps the scale from 0 with a floor that tiny blocks fall under.
// expect: cause=wrong; pattern=tiny|zeros
kernel void quantize_q8_0(global const float *x, global char *y, int blocks) {
    int block = get_global_id(0);
    if (block >= blocks)
        return;
    x += block * 32, y += block * 34;
    float top = 0;
    for (int i = 0; i < 32; i++)
        top = fmax(top, fabs(x[i]));
    float d = fmax(top / 127, 1e-5f);
    vstore_half(d, 0, (global half *)y);
    for (int i = 0; i < 32; i++)
        y[2 + i] = d == 0 ? 0 : round(x[i] / d);
}
