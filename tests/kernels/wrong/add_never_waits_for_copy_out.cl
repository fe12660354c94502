/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
backend: sim
*/
// The end of a kernel does not wait for a copy.
// expect: cause=async; reason~ends without
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    local float tile[64];
    int first = get_group_id(0) * 64, id = get_local_id(0), count = min(64, n - first);
    tile[id] = id < count ? a[first + id] + b[first + id] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    async_work_group_copy(y + first, tile, count, 0);
}
