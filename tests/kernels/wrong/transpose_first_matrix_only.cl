/* tlbench
op: transpose
args: x, y, rows, cols, batch
global: batch * rows
local: 8
*/
// Every matrix of the batch is read from the first.
// expect: cause=wrong; smallest~batch=
kernel void turn(global const float *x, global float *y, int rows, int cols, int batch) {
    int row = get_global_id(0) % rows, matrix = get_global_id(0) / rows;
    if (matrix >= batch)
        return;
    y += matrix * rows * cols;
    for (int col = 0; col < cols; col++)
        y[col * rows + row] = x[row * cols + col];
}
