/* tlbench
op: matvec_q4_0
args: a, x, y, m, k / 32
global: m
local: 8
*/
// Sums the stored codes of a block and takes 8 sum(x) off, as ggml does.
kernel void matvec_q4_0(global const uchar *a, global const float *x, global float *y, int m,
                        int blocks) {
    int row = get_global_id(0);
    if (row >= m)
        return;
    float total = 0;
    for (int block = 0; block < blocks; block++, x += 32) {
        global const uchar *at = a + (row * blocks + block) * 18;
        float sum = 0, plain = 0;
        for (int i = 0; i < 32; i++)
            sum += (at[2 + i % 16] >> i / 16 * 4 & 15) * x[i], plain += x[i];
        total += vload_half(0, (global const half *)at) * (sum - 8 * plain);
    }
    y[row] = total;
}
