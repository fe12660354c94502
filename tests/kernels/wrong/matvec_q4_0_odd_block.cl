/* tlbench
op: matvec_q4_0
args: a, x, y, m, k / 32
global: m
local: 8
*/
// Long rows are taken two blocks at a time, and an odd last block is lost.
// expect: cause=wrong; smallest~k=2080
kernel void matvec_q4_0(global const uchar *a, global const float *x, global float *y, int m,
                        int blocks) {
    int row = get_global_id(0);
    if (row >= m)
        return;
    float sum = 0;
    for (int block = 0; block < (blocks > 64 ? blocks & ~1 : blocks); block++) {
        global const uchar *at = a + (row * blocks + block) * 18;
        for (int i = 0; i < 32; i++)
            sum += vload_half(0, (global const half *)at) *
                   ((at[2 + i % 16] >> i / 16 * 4 & 15) - 8) * x[block * 32 + i];
    }
    y[row] = sum;
}
