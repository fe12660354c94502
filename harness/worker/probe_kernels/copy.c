/* The host's copy bandwidth; the arguments are those of copy.tl. */
#include "kernels/shared/cpu/kernel.h"

enum { VECTOR_SIZE = 16, GRAIN = 1 << 16 };

static void copy_range(void *context, int64_t first, int64_t end) {
    const tlbench_arg *args = context;
    memcpy((char *)args[1].pointer + first * VECTOR_SIZE,
           (const char *)args[0].pointer + first * VECTOR_SIZE,
           (size_t)(end - first) * VECTOR_SIZE);
}

int CPU_KERNEL(const tlbench_call *call) {
    call->parallel_for(arg_int(call, 2), GRAIN, copy_range, (void *)call->args);
    return 0;
}
