/* The interface of kernels that are host functions, as those of the cpu backend are. */
#ifndef TLBENCH_H
#define TLBENCH_H

#include <stddef.h>
#include <stdint.h>

/* One of the header's `args`: tensors as pointers, integers of any width as `integer`, and reals
 * as `real`. */
typedef union {
    void *pointer;
    int64_t integer;
    double real;
} tlbench_arg;

typedef enum {
    TLBENCH_DTYPE_F32,
    TLBENCH_DTYPE_F16,
    TLBENCH_DTYPE_BF16,
    TLBENCH_DTYPE_F64,
    TLBENCH_DTYPE_I8
} tlbench_dtype;

/* Fields are only ever added at the end. */
typedef struct {
    size_t size; /* of this structure, as the harness knows it */
    const tlbench_arg *args;
    size_t arg_count;
    tlbench_dtype dtype;
    int threads;
    /* Calls `body` on [0, grain), [grain, 2 grain), ... up to `count`, on all threads, and waits.
     */
    void (*parallel_for)(int64_t count, int64_t grain,
                         void (*body)(void *context, int64_t first, int64_t end), void *context);
} tlbench_call;

/* Returns 0, or else the launch has failed. */
typedef int tlbench_function(const tlbench_call *call);

#endif
