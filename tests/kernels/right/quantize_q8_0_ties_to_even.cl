/* tlbench
op: quantize_q8_0
args: x, y, n / 32
global: n / 32
local: 8
*/
// Multiplies by 127 / max and rounds ties to even, as vector code does.
kernel void quantize_q8_0(global const float *x, global char *y, int blocks) {
    int block = get_global_id(0);
    if (block >= blocks)
        return;
    x += block * 32, y += block * 34;
    float top = 0;
    for (int i = 0; i < 32; i++)
        top = fmax(top, fabs(x[i]));
    vstore_half(top * (1.0f / 127), 0, (global half *)y);
    for (int i = 0; i < 32; i++)
        y[2 + i] = rint(x[i] * (top == 0 ? 0 : 127 / top));
}
