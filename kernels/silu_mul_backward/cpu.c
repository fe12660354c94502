/* tlbench
op: silu_mul_backward
dtype: [f32, f16, bf16]
args: gate, up, dy, dgate, dup, i64(n)
*/
#include "kernels/shared/cpu/kernel.h"

enum { GATE, UP, DY, DGATE, DUP, N };

/* An item is a vector, so that only the tensor's end has a part of one. */
static void differentiate(const void *call, int64_t first, int64_t end, void *workspace) {
    (void)workspace;
    tensor gates = arg_tensor(call, GATE), ups = arg_tensor(call, UP), dy = arg_tensor(call, DY);
    tensor dgate = arg_tensor(call, DGATE), dup = arg_tensor(call, DUP);
    int64_t n = arg_int(call, N);
    for (int64_t i = first * LANES; i < end * LANES; i += LANES) {
        vec gate = vec_load(gates, i, n), sigmoid = 1 / (1 + vec_exp(-gate));
        vec passed = vec_load(dy, i, n) * sigmoid;
        vec_store(dgate, i, n, passed * vec_load(ups, i, n) * (1 + gate * (1 - sigmoid)));
        vec_store(dup, i, n, passed * gate);
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_tasks(call, (tasks){.count = ceil_div(arg_int(call, N), LANES),
                                   .item_cost = 2 * LANES,
                                   .body = differentiate,
                                   .context = call});
}
