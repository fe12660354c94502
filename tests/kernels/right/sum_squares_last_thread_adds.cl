/* tlbench
op: sum_squares
args: x, partial, finished, y, n
groups: 16
local: 1
scratch: {partial: "f32[16]", finished: "u32[1]"}
zero: finished
*/
// The last group to finish adds the partial sums, and resets the counter.
kernel void sum_squares(global const float *x, global volatile float *partial,
                        global volatile uint *finished, global float *y, int n) {
    float sum = 0;
    for (int i = get_group_id(0); i < n; i += 16)
        sum += x[i] * x[i];
    atomic_xchg(partial + get_group_id(0), sum);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_inc(finished) != 15)
        return;
    sum = 0;
    for (int i = 0; i < 16; i++)
        sum += partial[i];
    *y = sum;
    *finished = 0;
}
