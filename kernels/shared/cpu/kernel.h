/* What every cpu kernel needs: its arguments, and its work spread over threads. */
#pragma once

#include "kernels/shared/cpu/vector.h"

#include <stdatomic.h>
#include <stdlib.h>

/* The build compiles a kernel once for each instruction set, under a different name each time. */
tlbench_function CPU_KERNEL;

static inline tensor arg_tensor(const tlbench_call *call, int index) {
    return (tensor){call->args[index].pointer, call->dtype};
}

static inline int64_t arg_int(const tlbench_call *call, int index) {
    return call->args[index].integer;
}

/* Does items [first, end). `workspace` is its own, aligned to a cache line and not cleared. */
typedef void task_body(const void *context, int64_t first, int64_t end, void *workspace);

typedef struct {
    int64_t count;
    int64_t item_cost; /* about how many elements an item touches */
    size_t workspace_bytes;
    task_body *body;
    const void *context;
    atomic_bool out_of_memory;
} tasks;

static inline void run_range(void *context, int64_t first, int64_t end) {
    enum { CACHE_LINE = 64 };
    tasks *work = context;
    char *block = malloc(work->workspace_bytes + CACHE_LINE);
    if (block)
        work->body(work->context, first, end, block + (-(uintptr_t)block & (CACHE_LINE - 1)));
    else
        work->out_of_memory = true;
    free(block);
}

/* Returns what a kernel returns. A thread takes enough items at once to be worth waking. */
static inline int run_tasks(const tlbench_call *call, tasks work) {
    int64_t grain = ceil_div(1 << 15, work.item_cost), share = work.count / (call->threads * 16);
    call->parallel_for(work.count, share > grain ? share : grain, run_range, &work);
    return work.out_of_memory;
}
