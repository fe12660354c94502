/* tlbench
op: matmul_fp8
dtype: [f32, f16, bf16]
args: a, b, a_scales, b_scales, c, i64(m), i64(n), i64(k), i64(group_m), i64(group_n), i64(group_k)
*/
#include "kernels/shared/cpu/fp8.h"
#include "kernels/shared/cpu/gemm.h"

enum { A, B, A_SCALES, B_SCALES, C, M, N, K, GROUP_M, GROUP_N, GROUP_K };

/* Terms [first, first + count) of a line of `codes`, times the scales of its band. */
static void widen_line(const gemm *job, const uint8_t *codes, const float *scales, int64_t band,
                       int64_t first, int64_t count, tensor to) {
    int64_t group = arg_int(job->context, GROUP_K);
    scales += band * ceil_div(job->k, group);
    for (int64_t start = 0, nth = first / group; start < count; nth++) {
        int64_t end = min_i64(count, (nth + 1) * group - first);
        for (int64_t i = start; i < end; i += LANES)
            vec_store(to, i, end, load_e4m3(codes + first, i, end) * scales[nth]);
        start = end;
    }
}

static void gather_a(const gemm *job, tensor a, int64_t row, int64_t first, int64_t count,
                     tensor to) {
    const tlbench_call *call = job->context;
    widen_line(job, (const uint8_t *)a.data + row * job->k, call->args[A_SCALES].pointer,
               row / arg_int(call, GROUP_M), first, count, to);
}

static void gather_b(const gemm *job, tensor b, int64_t col, int64_t first, int64_t count,
                     tensor to) {
    const tlbench_call *call = job->context;
    widen_line(job, (const uint8_t *)b.data + col * job->k, call->args[B_SCALES].pointer,
               col / arg_int(call, GROUP_N), first, count, to);
}

int CPU_KERNEL(const tlbench_call *call) {
    gemm job = {
        .a = {arg_tensor(call, A), .gather = gather_a},
        .b = {arg_tensor(call, B), .transposed = true, .gather = gather_b},
        .c = arg_tensor(call, C),
        .batch = 1,
        .m = arg_int(call, M),
        .n = arg_int(call, N),
        .k = arg_int(call, K),
        .context = call,
    };
    return gemm_launch(call, &job);
}
