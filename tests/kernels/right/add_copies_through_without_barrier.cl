/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
require: n <= 20000
backend: sim
*/
// Waits alone order one copy after another, and the threads' accesses after both.
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    local float tile[64];
    int first = get_group_id(0) * 64, id = get_local_id(0), count = min(64, n - first);
    event_t copied = async_work_group_copy(tile, a + first, count, 0);
    wait_group_events(1, &copied);
    copied = async_work_group_copy(y + first, tile, count, 0);
    wait_group_events(1, &copied);
    int from_end = count - 1 - id;
    if (id < count) {
        tile[from_end] = b[first + from_end];
        y[first + from_end] += tile[from_end];
    }
}
