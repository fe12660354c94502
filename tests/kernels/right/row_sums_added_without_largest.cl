/* tlbench
op: ../ops/row_sums.c
args: x, sum, null, rows, cols
global: rows
local: 64
require: cols <= 4096
accumulate: sum
*/
// Adds to its first output, and leaves the optional one out.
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
    sum[row] += total;
    if (largest)
        largest[row] = most;
}
