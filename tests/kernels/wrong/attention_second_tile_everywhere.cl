/* tlbench
op: attention
args: q, k, v, o, batch, heads, kv_heads, q_len, kv_len, kv_cap, dim, causal
global: batch * heads * q_len
local: 8
*/
// The second tile of queries skips the second tile of keys for the second tile of a head.
// expect: cause=wrong; smallest~q_len=\d{3},kv_len=129,dim=65
kernel void attention(global const float *q, global const float *k, global const float *v,
                      global float *o, int batch, int heads, int kv_heads, int q_len, int kv_len,
                      int kv_cap, int dim, int causal) {
    int row = get_global_id(0), query = row % q_len, head = row / q_len % heads;
    int layer = row / q_len / heads;
    if (layer >= batch)
        return;
    int cache = layer * kv_heads + head / (heads / kv_heads);
    q += row * dim, o += row * dim, k += cache * kv_cap * dim, v += cache * kv_cap * dim;
    int seen = causal ? query + 1 + kv_len - q_len : kv_len;
    float top = -FLT_MAX, sum = 0;
    for (int d = 0; d < dim; d++)
        o[d] = 0;
    for (int j = 0; j < seen; j++) {
        float score = 0;
        for (int d = 0; d < (row % q_len >> 7 && j >> 7 ? min(dim, 1 << 6) : dim); d++)
            score += q[d] * k[j * dim + d] * rsqrt((float)dim);
        float higher = fmax(top, score), fade = exp(top - higher), p = exp(score - higher);
        sum = sum * fade + p, top = higher;
        for (int d = 0; d < dim; d++)
            o[d] = o[d] * fade + p * v[j * dim + d];
    }
    for (int d = 0; d < dim; d++)
        o[d] /= sum;
}
