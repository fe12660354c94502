/* tlbench
op: ../ops/row_sums.c
args: x, sum, largest, rows, cols
global: rows
local: 64
require: cols <= 4096
accumulate: sum
*/
// Adds to every sum but the last of several, which it overwrites.
// expect: cause=overwrites sum; smallest=rows=2,cols=1
kernel void row_sums(global const float *x, global float *sum, global float *largest, int rows,
                     int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    float total = 0, most = -INFINITY;
    for (int j = 0; j < cols; j++) {
        total += x[row * cols + j];
        most = fmax(most, x[row * cols + j]);
    }
    sum[row] = row && row == rows - 1 ? total : sum[row] + total;
    if (largest)
        largest[row] = most;
}
