/* tlbench
op: transpose
args: x, y, rows, cols, batch
global: batch * rows
local: 8
*/
// Whole tiles are turned, but stay where they were.
// expect: cause=wrong
kernel void turn(global const float *x, global float *y, int rows, int cols, int batch) {
    int row = get_global_id(0) % rows, matrix = get_global_id(0) / rows;
    if (matrix >= batch)
        return;
    x += matrix * rows * cols, y += matrix * rows * cols;
    for (int col = 0; col < cols; col++)
        y[col * rows + row] = rows == cols && rows % 32 == 0
                                  ? x[(col / 32 * 32 + row % 32) * cols + row / 32 * 32 + col % 32]
                                  : x[row * cols + col];
}
