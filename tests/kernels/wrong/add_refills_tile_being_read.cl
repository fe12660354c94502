/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
backend: sim
*/
// The second copy may overtake the reads of the first.
// expect: cause=race; reason~copy to
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    local float tile[64];
    int first = get_group_id(0) * 64, id = get_local_id(0), count = min(64, n - first);
    event_t copied = async_work_group_copy(tile, a + first, count, 0);
    wait_group_events(1, &copied);
    float left = id < count ? tile[id] : 0;
    copied = async_work_group_copy(tile, b + first, count, 0);
    wait_group_events(1, &copied);
    if (id < count)
        y[first + id] = left + tile[id];
}
