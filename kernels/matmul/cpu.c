/* tlbench
op: matmul
dtype: [f32, f16, bf16, f64]
args: a, b, c, i64(m), i64(n), i64(k), trans_a, trans_b, i64(batch), f64(alpha), f64(beta)
*/
#include "kernels/shared/cpu/gemm.h"

enum { A, B, C, M, N, K, TRANS_A, TRANS_B, BATCH, ALPHA, BETA };

/* Where beta is 0, c may hold anything, and is not read. */
static void store_blended(const gemm *job, gemm_run run) {
    const tlbench_call *call = job->context;
    double alpha = call->args[ALPHA].real, beta = call->args[BETA].real;
    tensor c = tensor_from(job->c, run.row * job->n + run.col);
    if (c.dtype == TLBENCH_DTYPE_F64) {
        double *to = (double *)c.data;
        for (int64_t i = 0; i < run.count; i++)
            to[i] = alpha * ((const double *)run.sums.data)[i] + (beta != 0 ? beta * to[i] : 0);
        return;
    }
    for (int64_t i = 0; i < run.count; i += LANES) {
        vec old = beta != 0 ? vec_load(c, i, run.count) : vec_of(0);
        vec_store(c, i, run.count, (float)alpha * load_whole(run.sums, i) + (float)beta * old);
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    int64_t m = arg_int(call, M), n = arg_int(call, N), k = arg_int(call, K);
    bool trans_a = arg_int(call, TRANS_A), trans_b = arg_int(call, TRANS_B);
    gemm job = {
        .a = {arg_tensor(call, A), m * k, trans_a ? m : k, .transposed = trans_a},
        .b = {arg_tensor(call, B), k * n, trans_b ? k : n, .transposed = trans_b},
        .c = arg_tensor(call, C),
        .batch = arg_int(call, BATCH),
        .m = m,
        .n = n,
        .k = k,
        .finish = call->args[ALPHA].real != 1 || call->args[BETA].real != 0 ? store_blended : NULL,
        .context = call,
    };
    return gemm_launch(call, &job);
}
