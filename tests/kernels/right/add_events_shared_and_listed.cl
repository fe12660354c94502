/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
require: n <= 20000
backend: sim
*/
// Two copies share an event, one of them bytewise, and the waits come in another order.
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    local float left[64], right[64];
    int first = get_group_id(0) * 64, id = get_local_id(0), count = min(64, n - first);
    local float unused[64];
    event_t events[2];
    events[0] = async_work_group_copy(unused, a + first, count, 0);
    event_t both = async_work_group_copy(left, a + first, count, 0);
    events[1] = async_work_group_copy(unused, a + first, 0, 0);
    async_work_group_copy((local uchar *)right, (global const uchar *)(b + first), 4 * count, both);
    wait_group_events(1, &both);
    if (id < count)
        left[id] += right[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    wait_group_events(1, events);
    events[0] = async_work_group_copy(y + first, left, count, 0);
    wait_group_events(2, events);
    left[id] = 0;
}
