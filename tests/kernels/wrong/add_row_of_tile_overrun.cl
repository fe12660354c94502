/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
backend: sim
*/
// The tile's rows are too short, so each spills into the spare row after it.
// expect: cause=bounds; reason~cl:15\b; reason~tile
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    local float tile[4][16];
    int i = get_global_id(0), row = get_local_id(0) / 32 * 2, column = get_local_id(0) % 32;
    if (i >= n)
        return;
    tile[row][column] = a[i];
    y[i] = tile[row][column] + b[i];
}
