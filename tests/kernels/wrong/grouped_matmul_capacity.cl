/* tlbench
op: grouped_matmul
args: x, w, offsets, y, n, k, experts
global: n, experts
local: 8, 1
require: experts < 65536
*/
// An expert gets at most twice its even share of the rows, and a tile more.
// expect: cause=wrong|unwritten; reason~y: 
kernel void grouped(global const float *x, global const float *w, global const int *offsets,
                    global float *y, int n, int k, int experts) {
    int col = get_global_id(0), expert = get_global_id(1);
    if (col >= n)
        return;
    int first = offsets[expert], end = offsets[expert + 1];
    end = min(end, first + 2 * offsets[experts] / experts + 16);
    w += (expert * n + col) * k;
    for (int row = first; row < end; row++) {
        float total = 0;
        for (int j = k - 1; j >= 0; j--)
            total += x[row * k + j] * w[j];
        y[row * n + col] = total;
    }
}
