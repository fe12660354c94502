/* tlbench
op: sum_squares
args: x, partial, finished, y, n
groups: 16
local: 1
scratch: {partial: "f32[16]", finished: "u32[1]"}
zero: finished
backend: sim
*/
// The last group adds the partial sums, but the fence before the counter releases nothing.
// expect: cause=race; reason~cl:17\b; reason~cl:23\b
kernel void sum_squares(global const float *x, global float *partial, global atomic_uint *finished,
                        global float *y, int n) {
    float sum = 0;
    for (int i = get_group_id(0); i < n; i += 16)
        sum += x[i] * x[i];
    partial[get_group_id(0)] = sum;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
    if (atomic_fetch_add_explicit(finished, 1, memory_order_relaxed, memory_scope_device) != 15)
        return;
    sum = 0;
    for (int i = 0; i < 16; i++)
        sum += partial[i];
    *y = sum;
}
