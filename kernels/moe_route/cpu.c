/* tlbench
op: moe_route
dtype: [f32, f16, bf16]
args: logits, bias, weights, ids, i64(tokens), experts, k, renormalize, sigmoid, biased,
  expert_groups, kept_groups, scale
*/
#include "kernels/shared/cpu/ranking.h"

enum {
    LOGITS,
    BIAS,
    WEIGHTS,
    IDS,
    TOKENS,
    EXPERTS,
    K,
    RENORMALIZE,
    SIGMOID,
    BIASED,
    EXPERT_GROUPS,
    KEPT_GROUPS,
    SCALE
};

static void score(const tlbench_call *call, tensor logits, float *scores) {
    int64_t experts = arg_int(call, EXPERTS);
    tensor to = tensor_of_floats(scores);
    if (arg_int(call, SIGMOID)) {
        for (int64_t i = 0; i < experts; i += LANES)
            store_whole(to, i, 1 / (1 + vec_exp(-vec_load(logits, i, experts))));
        return;
    }
    float total = row_exp((vec *)scores, logits, experts, row_max(logits, experts));
    store_scaled(to, (const vec *)scores, experts, 1 / total);
}

/* Puts the experts of all but the best groups out of the running. */
static void drop_groups(const tlbench_call *call, float *choices, float *merits, uint64_t *keys) {
    int64_t groups = arg_int(call, EXPERT_GROUPS), size = arg_int(call, EXPERTS) / groups;
    for (int64_t g = 0; g < groups; g++) {
        float best = -INFINITY, second = -INFINITY;
        for (int64_t e = g * size; e < (g + 1) * size; e++) {
            second = fmaxf(second, fminf(best, choices[e]));
            best = fmaxf(best, choices[e]);
        }
        merits[g] = arg_int(call, BIASED) && size > 1 ? best + second : best;
    }
    ranking heap = ranking_of(merits, groups, keys);
    for (int64_t rank = 0; rank < groups; rank++) {
        int64_t g = ranking_take(&heap);
        for (int64_t e = g * size; rank >= arg_int(call, KEPT_GROUPS) && e < (g + 1) * size; e++)
            choices[e] = -INFINITY;
    }
}

static void route_tokens(const void *context, int64_t first, int64_t end, void *workspace) {
    const tlbench_call *call = context;
    int64_t experts = arg_int(call, EXPERTS), k = arg_int(call, K);
    const float *bias = call->args[BIAS].pointer;
    uint64_t *keys = workspace;
    float *choices = (float *)(keys + experts), *few = choices + experts, *scores = few + experts;
    for (int64_t token = first; token < end; token++) {
        int32_t *ids = (int32_t *)call->args[IDS].pointer + token * k;
        score(call, tensor_from(arg_tensor(call, LOGITS), token * experts), scores);
        for (int64_t e = 0; e < experts; e++)
            choices[e] = scores[e] + (arg_int(call, BIASED) ? bias[e] : 0);
        if (arg_int(call, EXPERT_GROUPS) > 1)
            drop_groups(call, choices, few, keys);
        ranking heap = ranking_of(choices, experts, keys);
        float total = 0;
        for (int64_t i = 0; i < k; i++) {
            ids[i] = ranking_take(&heap);
            total += few[i] = scores[ids[i]];
        }
        store_scaled(tensor_from(arg_tensor(call, WEIGHTS), token * k), (const vec *)few, k,
                     (float)call->args[SCALE].real / (arg_int(call, RENORMALIZE) ? total : 1));
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_tasks(call, (tasks){.count = arg_int(call, TOKENS),
                                   .item_cost = 8 * arg_int(call, EXPERTS),
                                   .workspace_bytes = 5 * padded_bytes(arg_int(call, EXPERTS)),
                                   .body = route_tokens,
                                   .context = call});
}
