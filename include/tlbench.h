/* Host functions as kernels: code that calls a library, or launches its own kernels.
 *
 *     int my_kernel(const tlbench_call *call);
 *
 * It starts its work on `call->stream` and need not wait for it. See docs/libraries.md. */
#ifndef TLBENCH_H
#define TLBENCH_H

#include <stddef.h>
#include <stdint.h>

/* One of the header's `args`: tensors as pointers (on OpenCL, a cl_mem), integers of any width as
 * `integer`, and reals as `real`. A struct or a tensor map is a pointer to its bytes, in host
 * memory. */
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
    TLBENCH_DTYPE_I8,
    TLBENCH_DTYPE_U8,
    TLBENCH_DTYPE_I32,
    TLBENCH_DTYPE_U32,
    TLBENCH_DTYPE_I64,
    TLBENCH_DTYPE_F8E4M3,
    TLBENCH_DTYPE_F8E5M2,
    TLBENCH_DTYPE_F4E2M1, /* two to a byte, the first in its low half, as for I4 and U4 */
    TLBENCH_DTYPE_E8M0,
    TLBENCH_DTYPE_I4,
    TLBENCH_DTYPE_U4,
    TLBENCH_DTYPE_I16,
    TLBENCH_DTYPE_U16,
    TLBENCH_DTYPE_U64,
    TLBENCH_DTYPE_BOOL /* a byte that is 0 or 1 */
} tlbench_dtype;

enum { TLBENCH_MAX_RANK = 8, TLBENCH_MESSAGE_SIZE = 512 };

/* What an argument is. Tensors are row-major and contiguous, but for the strides that the header
 * names. Scratch has one dimension. */
typedef struct {
    tlbench_dtype dtype;
    int rank; /* 0 for a scalar, and -1 for a null pointer */
    int64_t dims[TLBENCH_MAX_RANK];
} tlbench_shape;

/* A tensor's strides, in elements. */
typedef int64_t tlbench_strides[TLBENCH_MAX_RANK];

/* Fields are only ever added at the end. */
typedef struct {
    size_t size; /* of this structure, as the harness knows it */
    const tlbench_arg *args;
    size_t arg_count;
    tlbench_dtype dtype; /* of the case */
    int threads;
    /* Calls `body` on [0, grain), [grain, 2 grain), ... up to `count`, on all threads, and waits.
     */
    void (*parallel_for)(int64_t count, int64_t grain,
                         void (*body)(void *context, int64_t first, int64_t end), void *context);
    const tlbench_shape *shapes; /* one for each of `args` */
    void *stream;        /* a cudaStream_t, hipStream_t or cl_command_queue; NULL on the cpu */
    const char *backend; /* "cpu", "cuda", "hip" or "opencl" */
    int device;          /* its index; a CUDA or HIP device is already current */
    char *message;       /* TLBENCH_MESSAGE_SIZE bytes, for saying why a call failed */
    const tlbench_strides *strides; /* one for each of `args`: strides[arg][dimension] */
} tlbench_call;

/* Returns 0; or TLBENCH_SKIP for a shape that it does not support; or else the launch has failed.
 */
typedef int tlbench_function(const tlbench_call *call);

enum { TLBENCH_SKIP = 0x534B4950 };

#endif
