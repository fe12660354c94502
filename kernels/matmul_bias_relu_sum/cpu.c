/* tlbench
op: matmul_bias_relu_sum
dtype: [f32, f16, bf16]
args: a, b, bias, y, i64(m), i64(n), i64(k)
*/
#include "kernels/shared/cpu/gemm.h"
#include "kernels/shared/cpu/rows.h"

enum { A, B, BIAS, Y, M, N, K };

typedef struct {
    tensor bias;
    double *totals; /* one for each block of the product */
} reduction;

static void add_to_total(const gemm *job, gemm_run run) {
    const reduction *sum = job->context;
    tensor bias = tensor_from(sum->bias, run.col);
    vec total = {0};
    for (int64_t i = 0; i < run.count; i += LANES) {
        vec value = load_whole(run.sums, i) + vec_load(bias, i, run.count);
        total += vec_first(vec_max(value, vec_of(0)), run.count - i, 0);
    }
    sum->totals[run.block] += lanes_sum(total);
}

int CPU_KERNEL(const tlbench_call *call) {
    reduction sum = {.bias = arg_tensor(call, BIAS)};
    gemm job = {
        .a = {arg_tensor(call, A), .line_stride = arg_int(call, K)},
        .b = {arg_tensor(call, B), .line_stride = arg_int(call, N)},
        .batch = 1,
        .m = arg_int(call, M),
        .n = arg_int(call, N),
        .k = arg_int(call, K),
        .finish = add_to_total,
        .context = &sum,
    };
    sum.totals = calloc((size_t)gemm_block_count(&job), sizeof(double));
    if (!sum.totals)
        return 1;
    int status = gemm_launch(call, &job);
    store_total(arg_tensor(call, Y), sum.totals, gemm_block_count(&job));
    free(sum.totals);
    return status;
}
