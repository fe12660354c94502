/* What a query and a key make together. The kernels run twice, with the two in swapped parts: each
 * "own" row meets all the "other" rows of its KV head, and sums its gradients over them. So nothing
 * is added atomically. A row has two vectors: a query has q and dout, and a key has k and v. The
 * queries of all heads that share a KV head are consecutive rows. */
#pragma once

#define LOG2_E 1.44269504f

/* `query` counts within its head. The macro reads the kernel's scalars. */
bool sees(int query, int key, int cached, int causal, int window) {
    int behind = query + cached - key;
    return (causal == 0 || behind >= 0) && (window == 0 || behind < window);
}
#define SEES(query, key) sees(query, key, kv_len - q_len, causal, window)

struct pair {
    float weight; /* the probability */
    float slope;  /* the gradient of q . k */
};

/* `lse` has the base 2, and `surplus` is dout . v - dout . o. */
pair pair_of(bool seen, float dot_product, float lse, float surplus, float scale, float cap) {
    float score = dot_product * scale, through = scale;
    if (cap > 0.0f) {
        float share = 1.0f - 2.0f / (1.0f + exp2(score * (2.0f * LOG2_E / cap)));
        score = cap * share;
        through *= 1.0f - share * share;
    }
    pair made;
    made.weight = seen ? exp2(score * LOG2_E - lse) : 0.0f;
    made.slope = seen ? made.weight * surplus * through : 0.0f;
    return made;
}
