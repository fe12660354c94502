/* tlbench
op: transpose
args: x, y, rows, cols, batch
global: batch * rows
local: 8
*/
// Each thread reads a row and scatters it.
kernel void turn(global const float *x, global float *y, int rows, int cols, int batch) {
    int row = get_global_id(0) % rows, matrix = get_global_id(0) / rows;
    if (matrix >= batch)
        return;
    x += matrix * rows * cols, y += matrix * rows * cols;
    for (int col = 0; col < cols; col++)
        y[col * rows + row] = x[row * cols + col];
}
