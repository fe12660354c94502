/* tlbench
op: matvec_q8_0
args: a, x, y, m, k / 32
global: m
local: 8
require: m >= 16
*/
// Rounds the activations to f16.
// expect: cause=wrong; reason~f16
float to_f16(float v) {
    ushort bits;
    vstore_half(v, 0, (half *)&bits);
    return vload_half(0, (half *)&bits);
}

kernel void matvec_q8_0(global const char *a, global const float *x, global float *y, int m,
                        int blocks) {
    int row = get_global_id(0);
    if (row >= m)
        return;
    float sum = 0;
    for (int block = 0; block < blocks; block++) {
        global const char *at = a + (row * blocks + block) * 34;
        for (int i = 0; i < 32; i++)
            sum += vload_half(0, (global const half *)at) * at[2 + i] * to_f16(x[block * 32 + i]);
    }
    y[row] = sum;
}
