/* tlbench
op: adamw
dtype: [f32, f16, bf16]
args: param, grad, m, v, i64(n), grad_scale, beta1, beta2, eps, 1.0 - lr * weight_decay,
  lr / (1.0 - bias_correction * pow(beta1, step)), 1.0 / (1.0 - bias_correction * pow(beta2, step))
*/
#include "kernels/shared/cpu/kernel.h"

enum { PARAM, GRAD, M, V, N, GRAD_SCALE, BETA1, BETA2, EPS, KEPT, RATE, V_FACTOR };

ALWAYS_INLINE vec vec_sqrt(vec x) {
    for (int i = 0; i < LANES; i++)
        x[i] = sqrtf(x[i]);
    return x;
}

/* An item is a vector, so that only the tensor's end has a part of one. */
static void update(const void *context, int64_t first, int64_t end, void *workspace) {
    (void)workspace;
    const tlbench_call *call = context;
    tensor param = arg_tensor(call, PARAM), m = arg_tensor(call, M), v = arg_tensor(call, V);
    int64_t n = arg_int(call, N);
    float given[V_FACTOR + 1] = {0};
    for (int i = GRAD_SCALE; i <= V_FACTOR; i++)
        given[i] = (float)call->args[i].real;
    for (int64_t i = first * LANES; i < end * LANES; i += LANES) {
        vec g = vec_load(arg_tensor(call, GRAD), i, n) * given[GRAD_SCALE];
        vec mean = given[BETA1] * vec_load(m, i, n) + (1 - given[BETA1]) * g;
        vec square = given[BETA2] * vec_load(v, i, n) + (1 - given[BETA2]) * g * g;
        vec step = given[RATE] * mean / (vec_sqrt(square * given[V_FACTOR]) + given[EPS]);
        vec_store(param, i, n, given[KEPT] * vec_load(param, i, n) - step);
        vec_store(m, i, n, mean);
        vec_store(v, i, n, square);
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_tasks(call, (tasks){.count = ceil_div(arg_int(call, N), LANES),
                                   .item_cost = 3 * LANES,
                                   .body = update,
                                   .context = call});
}
