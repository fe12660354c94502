/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
backend: sim
*/
// Element i of a copy is not the business of thread i.
// expect: cause=race; reason~copy from
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    local float tile[64];
    int first = get_group_id(0) * 64, id = get_local_id(0), count = min(64, n - first);
    tile[id] = id < count ? a[first + id] + b[first + id] : 0;
    event_t stored = async_work_group_strided_copy(y + first, tile, count, 1, 0);
    wait_group_events(1, &stored);
}
