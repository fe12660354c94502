/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
require: n <= 20000
backend: sim
*/
// No barrier follows the copy, for the wait is enough.
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    local float tile[64];
    int first = get_group_id(0) * 64, id = get_local_id(0), count = min(64, n - first);
    event_t copied = async_work_group_copy(tile, a + first, count, 0);
    wait_group_events(1, &copied);
    int from_end = count - 1 - id;
    if (id < count)
        y[first + from_end] = tile[from_end] + b[first + from_end];
}
