/* The host's multiply-add rate: 3072 operations a round on each thread. The arguments are those of
 * arithmetic.tl. */
#include "kernels/shared/cpu/kernel.h"

enum { OPERATIONS = 3072, CHAINS = 12 };

#define DEFINE_SPIN(name, type, lanes)                                                             \
    static void name(void *context, int64_t first, int64_t end) {                                  \
        const tlbench_arg *args = context;                                                         \
        type factor = (type){0} + *(const float *)args[0].pointer, chains[CHAINS], sum = factor;   \
        for (int i = 0; i < CHAINS; i++)                                                           \
            chains[i] = sum += factor;                                                             \
        for (int64_t left = (end - first) * args[2].integer * (OPERATIONS / 2 / CHAINS / (lanes)); \
             left; left--)                                                                         \
            for (int i = 0; i < CHAINS; i++)                                                       \
                chains[i] = chains[i] * factor + factor;                                           \
        for (int i = 0; i < CHAINS; i++)                                                           \
            sum += chains[i];                                                                      \
        for (int i = 0; i < (lanes); i++)                                                          \
            if (sum[i] < 0)                                                                        \
                *(float *)args[1].pointer = 1;                                                     \
    }

DEFINE_SPIN(spin_f32, vec, LANES)
DEFINE_SPIN(spin_f64, vec_f64, F64_LANES)

int CPU_KERNEL(const tlbench_call *call) {
    call->parallel_for(call->threads, 1, call->dtype == TLBENCH_DTYPE_F64 ? spin_f64 : spin_f32,
                       (void *)call->args);
    return 0;
}
