/* tlbench
op: dense
dtype: [f32, f16, bf16, f64]
args: x, w, bias, y, i64(m), i64(n), i64(k)
*/
#include "kernels/shared/cpu/gemm.h"

enum { X, W, BIAS, Y, M, N, K };

static void add_bias_and_store(const gemm *job, gemm_run run) {
    tensor bias = tensor_from(arg_tensor(job->context, BIAS), run.col);
    if (bias.dtype == TLBENCH_DTYPE_F64) {
        for (int64_t i = 0; i < run.count; i++)
            ((double *)run.sums.data)[i] += ((const double *)bias.data)[i];
    } else {
        for (int64_t i = 0; i < run.count; i += LANES)
            store_whole(run.sums, i, load_whole(run.sums, i) + vec_load(bias, i, run.count));
    }
    store_run(job, run);
}

int CPU_KERNEL(const tlbench_call *call) {
    gemm job = {
        .a = {arg_tensor(call, X), .line_stride = arg_int(call, K)},
        .b = {arg_tensor(call, W), .line_stride = arg_int(call, K), .transposed = true},
        .c = arg_tensor(call, Y),
        .batch = 1,
        .m = arg_int(call, M),
        .n = arg_int(call, N),
        .k = arg_int(call, K),
        .finish = add_bias_and_store,
        .context = call,
    };
    return gemm_launch(call, &job);
}
