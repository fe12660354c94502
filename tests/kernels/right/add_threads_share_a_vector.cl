/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
require: n <= 20000
backend: sim
*/
// Four threads each set and read one element of the same vector.
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    local float4 tile[16];
    int i = get_global_id(0), id = get_local_id(0);
    if (i >= n)
        return;
    local float4 *mine = tile + id / 4;
    switch (id % 4) {
    case 0: mine->x = a[i], y[i] = mine->x + b[i]; break;
    case 1: mine->y = a[i], y[i] = mine->y + b[i]; break;
    case 2: mine->z = a[i], y[i] = mine->z + b[i]; break;
    case 3: mine->w = a[i], y[i] = mine->w + b[i]; break;
    }
}
