/* tlbench
op: attention
args: q, k, v, o, batch * heads * q_len, heads / kv_heads, q_len, kv_len, kv_cap, dim, causal
global: batch * heads * q_len
local: 8
*/
// Keeps the output normalised at every step, from the last key to the first.
kernel void attention(global const float *q, global const float *k, global const float *v,
                      global float *o, int rows, int group, int q_len, int kv_len, int kv_cap,
                      int dim, int causal) {
    int row = get_global_id(0), first = row / q_len / group * kv_cap;
    if (row >= rows)
        return;
    q += row * dim, o += row * dim;
    float top = -INFINITY, sum = 0;
    for (int d = 0; d < dim; d++)
        o[d] = 0;
    for (int j = first + (causal ? row % q_len + kv_len - q_len : kv_len - 1); j >= first; j--) {
        float score = 0;
        for (int d = 0; d < dim; d++)
            score += q[d] * rsqrt((float)dim) * k[j * dim + d];
        float higher = fmax(top, score), old = sum * exp(top - higher), p = exp(score - higher);
        sum = old + p, top = higher;
        for (int d = 0; d < dim; d++)
            o[d] = (o[d] * old + p * v[j * dim + d]) / sum;
    }
}
