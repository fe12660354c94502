/* tlbench
op: moe_route
dtype: f16
types: {weights: f32}
args: logits, bias, weights, ids, tokens, experts, k, sigmoid, biased, expert_groups, kept_groups
global: tokens
local: 8
require: experts <= 256 && k <= 8
*/
// It gives the best expert last, takes the last of equal ones, and has f32 weights.
int best_of(const float *values, int count) {
    int best = 0;
    for (int i = 1; i < count; i++)
        best = values[i] >= values[best] ? i : best;
    return best;
}

kernel void route(global const half *logits, global const float *bias, global float *weights,
                  global int *ids, int tokens, int experts, int k, int sigmoid, int biased,
                  int groups, int kept_groups) {
    int token = get_global_id(0), size = experts / groups;
    if (token >= tokens)
        return;
    float scores[256], choices[256], merits[256], total = 0, chosen = 0;
    for (int e = 0; e < experts; e++)
        scores[e] = vload_half(token * experts + e, logits);
    float top = scores[best_of(scores, experts)];
    for (int e = 0; e < experts; e++)
        total += scores[e] = sigmoid ? 1 / (1 + exp(-scores[e])) : exp(scores[e] - top);
    for (int e = 0; e < experts; e++)
        choices[e] = (scores[e] /= sigmoid ? 1 : total) + bias[e];
    for (int g = 0; g < groups; g++) {
        float *own = choices + g * size, second = -INFINITY;
        int best = best_of(own, size);
        for (int e = 0; e < size; e++)
            second = e == best ? second : fmax(second, own[e]);
        merits[g] = own[best] + (biased && size > 1 ? second : 0);
    }
    for (int i = 0; i < kept_groups; i++)
        merits[best_of(merits, groups)] = -INFINITY;
    for (int e = 0; e < experts; e++)
        choices[e] = merits[e / size] == -INFINITY ? choices[e] : -INFINITY;
    for (int i = token * k + k - 1; i >= token * k; i--) {
        int e = ids[i] = best_of(choices, experts);
        chosen += weights[i] = scores[e];
        choices[e] = -INFINITY;
    }
    for (int i = token * k; i < token * k + k; i++)
        weights[i] /= chosen;
}
