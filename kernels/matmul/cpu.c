/* tlbench
op: matmul
dtype: [f32, f16, bf16, f64]
args: a, b, c, i64(m), i64(n), i64(k), trans_a, trans_b, i64(batch)
*/
#include "kernels/shared/cpu/gemm.h"

enum { A, B, C, M, N, K, TRANS_A, TRANS_B, BATCH };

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
    };
    return gemm_launch(call, &job);
}
