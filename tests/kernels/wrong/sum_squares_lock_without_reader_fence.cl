/* tlbench
op: sum_squares
args: x, lock, y, n
groups: 4
local: 1
scratch: {lock: "i32[2]"}
zero: lock, y
backend: sim
require: n <= 2000
*/
// The lock is released but never acquired, so the sum may come from a cache.
// expect: cause=race; reason~a cache may still hold the old value
kernel void sum_squares(global const float *x, global volatile int *lock, global float *y, int n) {
    float sum = 0;
    for (int i = get_group_id(0); i < n; i += 4)
        sum += x[i] * x[i];
    while (atomic_xchg(lock, 1)) {
    }
    *y += sum;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    atomic_xchg(lock, 0);
}
