/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
require: n <= 20000
backend: sim
*/
// The whole tile is filled through its first row, and only as far as there are elements.
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    local float tile[8][8];
    int i = get_global_id(0), id = get_local_id(0);
    if (i < n)
        (&tile[0][0])[id] = a[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    float held = tile[id / 8][id % 8];
    if (i < n)
        y[i] = held + b[i];
}
