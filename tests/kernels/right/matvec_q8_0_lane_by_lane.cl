/* tlbench
op: matvec_q8_0
args: a, x, y, m, k / 32
global: m
local: 8
*/
// Sums one lane of every block at a time, with the block's scale on the activation.
kernel void matvec_q8_0(global const char *a, global const float *x, global float *y, int m,
                        int blocks) {
    int row = get_global_id(0);
    if (row >= m)
        return;
    float sum = 0;
    for (int i = 0; i < 32; i++) {
        for (int block = 0; block < blocks; block++) {
            global const char *at = a + (row * blocks + block) * 34;
            sum += vload_half(0, (global const half *)at) * x[block * 32 + i] * at[2 + i];
        }
    }
    y[row] = sum;
}
