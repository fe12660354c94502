/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
backend: sim
*/
// It waits for an earlier copy, and clears the tile that the last one still reads.
// expect: cause=async; reason~overwrites right\[
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    local float left[64], right[64];
    int first = get_group_id(0) * 64, id = get_local_id(0), count = min(64, n - first);
    event_t has_left = async_work_group_copy(left, a + first, count, 0);
    right[id] = id < count ? a[first + id] + b[first + id] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t has_stored = async_work_group_copy(y + first, right, count, 0);
    wait_group_events(1, &has_left);
    right[id] = 0;
    wait_group_events(1, &has_stored);
}
