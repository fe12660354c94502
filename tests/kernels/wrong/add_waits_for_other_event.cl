/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
backend: sim
*/
// It waits for the first copy, and reads the second.
// expect: cause=async; reason~right\[
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    local float left[64], right[64];
    int first = get_group_id(0) * 64, id = get_local_id(0), count = min(64, n - first);
    event_t has_left = async_work_group_copy(left, a + first, count, 0);
    event_t has_right = async_work_group_copy(right, b + first, count, 0);
    wait_group_events(1, &has_left);
    if (id < count)
        y[first + id] = left[id] + right[id];
    wait_group_events(1, &has_right);
}
