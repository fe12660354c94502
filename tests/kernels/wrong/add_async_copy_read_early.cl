/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
backend: sim
*/
// A barrier does not wait for an asynchronous copy.
// expect: cause=async; reason~cl:16\b
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    local float tile[64];
    int first = get_group_id(0) * 64, id = get_local_id(0), count = min(64, n - first);
    event_t copied = async_work_group_copy(tile, a + first, count, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < count)
        y[first + id] = tile[id] + b[first + id];
    wait_group_events(1, &copied);
}
