/* tlbench
op: sample
dtype: [f32, f16, bf16]
args: logits, coins, ids, i64(rows), i64(vocab), temperature, i64(top_k), top_p, sorted
*/
#include "kernels/shared/cpu/ranking.h"

enum { LOGITS, COINS, IDS, ROWS, VOCAB, TEMPERATURE, TOP_K, TOP_P, SORTED };

/* A thread's workspace. */
typedef struct {
    float *logits, *weights;
    uint64_t *keys;
    int32_t *tokens;
    int64_t vocab;
} row_state;

static double weigh(row_state s, float temperature) {
    tensor logits = tensor_of_floats(s.logits);
    float top = row_max(logits, s.vocab);
    double total = 0;
    for (int64_t i = 0; i < s.vocab; i += LANES) {
        vec weights = vec_exp((vec_load(logits, i, s.vocab) - top) / temperature);
        weights = vec_first(weights, s.vocab - i, 0);
        store_whole(tensor_of_floats(s.weights), i, weights);
        total += lanes_sum(weights);
    }
    return total;
}

/* Lists the tokens that stay, likeliest first. `total` is the weight of all, and then theirs. */
static int64_t keep_likeliest(row_state s, int64_t top_k, double top_p, double *total) {
    ranking heap = ranking_of(s.logits, s.vocab, s.keys);
    int64_t taken = 0, kept = 0;
    if (top_k < s.vocab)
        for (*total = 0; taken < top_k; taken++)
            *total += s.weights[s.tokens[taken] = ranking_take(&heap)];
    double wanted = top_p * *total;
    for (*total = 0; kept < top_k && (kept == 0 || *total < wanted); kept++) {
        if (kept >= taken)
            s.tokens[kept] = ranking_take(&heap);
        *total += s.weights[s.tokens[kept]];
    }
    return kept;
}

static int compare_tokens(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* Without `tokens`, it goes through the whole vocabulary. */
static int32_t walk(const float *weights, const int32_t *tokens, int64_t count, double left) {
    int32_t chosen = 0;
    for (int32_t i = 0; i < count && left >= 0; i++) {
        int32_t token = tokens ? tokens[i] : i;
        chosen = weights[token] > 0 ? token : chosen;
        left -= weights[token];
    }
    return chosen;
}

static int32_t draw(const tlbench_call *call, row_state s, float coin) {
    float temperature = (float)call->args[TEMPERATURE].real;
    int64_t top_k = temperature == 0 ? 1 : arg_int(call, TOP_K);
    double top_p = call->args[TOP_P].real, total = weigh(s, temperature == 0 ? 1 : temperature);
    top_k = top_k > 0 ? min_i64(top_k, s.vocab) : s.vocab;
    if (top_k == s.vocab && top_p >= 1 && !arg_int(call, SORTED))
        return walk(s.weights, NULL, s.vocab, coin * total);
    int64_t kept = keep_likeliest(s, top_k, top_p, &total);
    if (!arg_int(call, SORTED))
        qsort(s.tokens, (size_t)kept, sizeof(*s.tokens), compare_tokens);
    return walk(s.weights, s.tokens, kept, coin * total);
}

static void sample_rows(const void *context, int64_t first, int64_t end, void *workspace) {
    const tlbench_call *call = context;
    row_state s = {.keys = workspace, .vocab = arg_int(call, VOCAB)};
    s.tokens = (int32_t *)(s.keys + s.vocab);
    s.logits = (float *)(s.tokens + s.vocab);
    s.weights = s.logits + s.vocab;
    const float *coins = call->args[COINS].pointer;
    for (int64_t row = first; row < end; row++) {
        tensor_copy(tensor_of_floats(s.logits),
                    tensor_from(arg_tensor(call, LOGITS), row * s.vocab), s.vocab);
        ((int32_t *)call->args[IDS].pointer)[row] = draw(call, s, coins[row]);
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_tasks(call, (tasks){.count = arg_int(call, ROWS),
                                   .item_cost = 8 * arg_int(call, VOCAB),
                                   .workspace_bytes = 5 * padded_bytes(arg_int(call, VOCAB)),
                                   .body = sample_rows,
                                   .context = call});
}
