/* The whole of an element-wise kernel but for `apply`. Its `args` are two inputs, y and n. */
#pragma once

#include "kernels/shared/cpu/kernel.h"

ALWAYS_INLINE vec apply(vec a, vec b);

/* x sigmoid(z) */
ALWAYS_INLINE vec gated(vec x, vec z) {
    return x / (1 + vec_exp(-z));
}

/* An item is a vector, so that only the tensor's end has a part of one. */
static void apply_to_vectors(const void *context, int64_t first, int64_t end, void *workspace) {
    (void)workspace;
    const tlbench_call *call = context;
    tensor a = arg_tensor(call, 0), b = arg_tensor(call, 1), y = arg_tensor(call, 2);
    int64_t n = arg_int(call, 3);
    for (int64_t i = first * LANES; i < end * LANES; i += LANES)
        vec_store(y, i, n, apply(vec_load(a, i, n), vec_load(b, i, n)));
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_tasks(call, (tasks){.count = ceil_div(arg_int(call, 3), LANES),
                                   .item_cost = LANES,
                                   .body = apply_to_vectors,
                                   .context = call});
}
