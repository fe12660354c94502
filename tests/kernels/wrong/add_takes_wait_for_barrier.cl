/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
require: n <= 20000
*/
// The wait completes the copy of a, but does not order the threads' own writes of b.
// expect: cause=race; reason~right\[
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    local float left[64], right[64];
    int first = get_group_id(0) * 64, id = get_local_id(0), count = min(64, n - first);
    event_t copied = async_work_group_copy(left, a + first, count, 0);
    if (id < count)
        right[id] = b[first + id];
    wait_group_events(1, &copied);
    int from_end = count - 1 - id;
    if (id < count)
        y[first + from_end] = left[from_end] + right[from_end];
}
