/* tlbench
op: matvec
dtype: [f32, f16, bf16, f64]
args: a, x, y, i64(m), i64(k)
*/
#include "kernels/shared/cpu/rows.h"

enum { A, X, Y, M, K };

static void multiply_f64(const void *context, int64_t first, int64_t end, void *workspace) {
    (void)workspace;
    const tlbench_call *call = context;
    const double *a = call->args[A].pointer, *x = call->args[X].pointer;
    double *y = call->args[Y].pointer;
    for (int64_t row = first; row < end; row++)
        y[row] = dot_f64(a + row * arg_int(call, K), x, arg_int(call, K));
}

static void multiply(const void *call, int64_t first, int64_t end, void *x) {
    int64_t k = arg_int(call, K);
    tensor_copy(tensor_of_floats(x), arg_tensor(call, X), k);
    store_dots(tensor_from(arg_tensor(call, Y), first), tensor_from(arg_tensor(call, A), first * k),
               x, end - first, k, 1);
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_tasks(call,
                     (tasks){.count = arg_int(call, M),
                             .item_cost = arg_int(call, K),
                             .workspace_bytes = padded_bytes(arg_int(call, K)),
                             .body = call->dtype == TLBENCH_DTYPE_F64 ? multiply_f64 : multiply,
                             .context = call});
}
