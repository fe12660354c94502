/* tlbench
op: cumsum
args: x, y, rows, cols, exclusive
global: rows
local: 8
*/
// A block starts from the total of the one before it, and not of all of them.
// expect: cause=wrong
kernel void cumsum(global const float *x, global float *y, int rows, int cols, int exclusive) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float carried = 0;
    for (int first = 0; first < cols; first += 256) {
        float total = 0;
        for (int i = first; i < min(first + 256, cols); i++) {
            total += x[i];
            y[i] = carried + total - (exclusive ? x[i] : 0);
        }
        carried = total;
    }
}
