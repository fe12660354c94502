/* tlbench
op: rope
dtype: [f32, f16, bf16]
args: x, y, i64(tokens), i64(heads), i64(dim), i64(pos), theta, interleaved
*/
#include "kernels/shared/cpu/kernel.h"

enum { X, Y, TOKENS, HEADS, DIM, POS, THETA, INTERLEAVED };

/* Pair i is elements i step and i step + apart. */
ALWAYS_INLINE void turn(float *restrict head, const float *restrict cosine,
                        const float *restrict sine, int64_t pairs, int64_t step, int64_t apart) {
    for (int64_t i = 0; i < pairs; i++) {
        float x = head[i * step], y = head[i * step + apart];
        head[i * step] = x * cosine[i] - y * sine[i];
        head[i * step + apart] = x * sine[i] + y * cosine[i];
    }
}

/* A token's sines and cosines serve all its heads. */
static void turn_tokens(const void *context, int64_t first, int64_t end, void *workspace) {
    const tlbench_call *call = context;
    int64_t heads = arg_int(call, HEADS), dim = arg_int(call, DIM), pairs = dim / 2;
    float *head = workspace, *cosine = head + dim, *sine = cosine + pairs,
          *frequency = sine + pairs;
    for (int64_t i = 0; i < pairs; i++)
        frequency[i] = powf((float)call->args[THETA].real, -(float)i / (float)pairs);
    for (int64_t token = first; token < end; token++) {
        for (int64_t i = 0; i < pairs; i++) {
            float angle = (float)(arg_int(call, POS) + token) * frequency[i];
            cosine[i] = cosf(angle);
            sine[i] = sinf(angle);
        }
        for (int64_t at = token * heads * dim; at < (token + 1) * heads * dim; at += dim) {
            tensor_copy(tensor_of_floats(head), tensor_from(arg_tensor(call, X), at), dim);
            if (arg_int(call, INTERLEAVED))
                turn(head, cosine, sine, pairs, 2, 1);
            else
                turn(head, cosine, sine, pairs, 1, pairs);
            tensor_copy(tensor_from(arg_tensor(call, Y), at), tensor_of_floats(head), dim);
        }
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    int64_t dim = arg_int(call, DIM);
    return run_tasks(call, (tasks){.count = arg_int(call, TOKENS),
                                   .item_cost = (arg_int(call, HEADS) + 16) * dim,
                                   .workspace_bytes = (size_t)(dim / 2 * 5) * sizeof(float),
                                   .body = turn_tokens,
                                   .context = call});
}
