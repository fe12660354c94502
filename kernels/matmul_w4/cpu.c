/* tlbench
op: matmul_w4
dtype: [f32, f16, bf16]
args: x, w, scales, zero_points, g_idx, y, i64(m), i64(n), i64(k), i64(group), i64(packing),
  i64(zero_offset), i64(act_order), i64(symmetric)
*/
#include "kernels/shared/cpu/gemm.h"

enum {
    X,
    W,
    SCALES,
    ZERO_POINTS,
    G_IDX,
    Y,
    M,
    N,
    K,
    GROUP,
    PACKING,
    ZERO_OFFSET,
    ACT_ORDER,
    SYMMETRIC
};
enum { BY_ROW, GPTQ, AWQ };

typedef struct {
    float scale, zero_point;
} levels;

/* The code of column `col` in a word that holds eight columns. */
static int code_in(const tlbench_call *call, uint32_t word, int64_t col) {
    int64_t place = arg_int(call, PACKING) == AWQ ? col % 8 / 2 + col % 2 * 4 : col % 8;
    return (int)(word >> 4 * place & 15);
}

static levels levels_of(const gemm *job, int64_t col, int64_t group) {
    const tlbench_call *call = job->context;
    const uint32_t *words = call->args[ZERO_POINTS].pointer;
    int64_t across = ceil_div(job->k, arg_int(call, GROUP));
    bool by_row = arg_int(call, PACKING) == BY_ROW;
    int64_t at = by_row ? col * across + group : group * job->n + col;
    float scale = vec_load(arg_tensor(call, SCALES), at, at + 1)[0];
    if (arg_int(call, SYMMETRIC))
        return (levels){scale, 8};
    uint32_t word =
        words[by_row ? col / 8 * across + group : group * ceil_div(job->n, 8) + col / 8];
    return (levels){scale, (float)(code_in(call, word, col) + arg_int(call, ZERO_OFFSET))};
}

/* Those of the eight terms from `term` on. */
static uint32_t codes_of(const gemm *job, const uint32_t *w, int64_t col, int64_t term) {
    int64_t packing = arg_int(job->context, PACKING);
    uint32_t codes = 0;
    if (packing != AWQ)
        return w[packing == BY_ROW ? (col * job->k + term) / 8 : term / 8 * job->n + col];
    for (int i = 0; i < 8; i++)
        codes |= (uint32_t)code_in(job->context, w[(term + i) * ceil_div(job->n, 8) + col / 8], col)
                 << 4 * i;
    return codes;
}

static void gather_weights(const gemm *job, tensor w, int64_t col, int64_t first, int64_t count,
                           tensor to) {
    const tlbench_call *call = job->context;
    const int32_t *g_idx = call->args[G_IDX].pointer;
    float *weights = (float *)to.data;
    int64_t group = arg_int(call, GROUP), end = first + count;
    for (int64_t term = first; term < end; term += 8) {
        uint32_t codes = codes_of(job, (const uint32_t *)w.data, col, term);
        for (int i = 0; i < 8; i++)
            weights[term - first + i] = (float)(int)(codes >> 4 * i & 15);
    }
    for (int64_t term = first; term < end;) {
        bool is_ordered = arg_int(call, ACT_ORDER);
        levels of = levels_of(job, col, is_ordered ? g_idx[term] : term / group);
        for (int64_t stop = is_ordered ? term + 1 : min_i64(end, (term / group + 1) * group);
             term < stop; term++)
            weights[term - first] = (weights[term - first] - of.zero_point) * of.scale;
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    gemm job = {
        .a = {arg_tensor(call, X), .line_stride = arg_int(call, K)},
        .b = {arg_tensor(call, W), .transposed = true, .gather = gather_weights},
        .c = arg_tensor(call, Y),
        .batch = 1,
        .m = arg_int(call, M),
        .n = arg_int(call, N),
        .k = arg_int(call, K),
        .context = call,
    };
    return gemm_launch(call, &job);
}
