/* tlbench
op: cumsum
args: x, y, rows, cols, exclusive
global: rows
local: 8
*/
// The carry is kept in 16 bits.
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
        carried = as_float((as_uint(carried + total) + 0x8000) & 0xFFFF0000);
    }
}
