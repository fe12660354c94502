/* tlbench
op: attention
args: q, k, v, o, batch, heads, kv_heads, q_len, kv_len, kv_cap, dim, causal,
  window, softcap, has_sinks, sinks
global: batch * heads * q_len
local: 8
*/
// Places the window as if nothing were cached.
// expect: cause=wrong|nan; smallest~window=
kernel void attention(global const float *q, global const float *k, global const float *v,
                      global float *o, int batch, int heads, int kv_heads, int q_len, int kv_len,
                      int kv_cap, int dim, int causal, int window, float softcap, int has_sinks,
                      global const float *sinks) {
    int row = get_global_id(0), query = row % q_len, head = row / q_len % heads;
    int layer = row / q_len / heads;
    if (layer >= batch)
        return;
    int cache = layer * kv_heads + head / (heads / kv_heads);
    q += row * dim, o += row * dim, k += cache * kv_cap * dim, v += cache * kv_cap * dim;
    int seen = causal ? query + 1 + kv_len - q_len : kv_len;
    float top = has_sinks ? sinks[head] : -FLT_MAX, sum = has_sinks;
    for (int d = 0; d < dim; d++)
        o[d] = 0;
    for (int j = window ? max(query + 1 - window, 0) : 0; j < seen; j++) {
        float score = 0;
        for (int d = 0; d < dim; d++)
            score += q[d] * k[j * dim + d] * rsqrt((float)dim);
        score = softcap > 0 ? softcap * tanh(score / softcap) : score;
        float higher = fmax(top, score), fade = exp(top - higher), p = exp(score - higher);
        sum = sum * fade + p, top = higher;
        for (int d = 0; d < dim; d++)
            o[d] = o[d] * fade + p * v[j * dim + d];
    }
    for (int d = 0; d < dim; d++)
        o[d] /= sum;
}
