/* tlbench
op: sample
args: logits, coins, ids, rows, vocab, temperature, top_k, top_p
global: rows
local: 8
require: vocab <= 128
*/
// top_p is a share of the whole vocabulary, and not of what top_k has left.
// expect: cause=wrong; reason~ids: verify; smallest~top_k
kernel void draw(global const float *logits, global const float *coins, global int *ids, int rows,
                 int vocab, float temperature, int top_k, float top_p) {
    int row = get_global_id(0), order[128], kept = 0, token = 0;
    if (row >= rows)
        return;
    logits += row * vocab;
    for (int i = 0, at; i < vocab; order[at] = i++)
        for (at = i; at > 0 && logits[i] >= logits[order[at - 1]]; at--)
            order[at] = order[at - 1];
    int most = temperature == 0 ? 1 : top_k > 0 ? min(top_k, vocab) : vocab;
    float scale = temperature == 0 ? 1 : 1 / temperature, top = logits[order[0]] * scale;
    float weights[128] = {0}, all = 0, total = 0;
    for (int i = 0; i < vocab; i++)
        all += exp(logits[order[i]] * scale - top);
    for (; kept < most && (kept == 0 || total < top_p * all); kept++)
        total += weights[order[kept]] = exp(logits[order[kept]] * scale - top);
    float passed = 0;
    for (int i = 0; i < vocab && passed <= coins[row]; i++) {
        token = weights[i] > 0 ? i : token;
        passed += weights[i] / total;
    }
    ids[row] = token;
}
