/* tlbench
op: attention
args: q, k, v, o, batch * heads * q_len, q_len, kv_len, dim
global: batch * heads * q_len
local: 8
*/
// With many keys the maximum covers whole fours only.
// expect: cause=nan
float score(global const float *q, global const float *key, int dim) {
    float sum = 0;
    for (int d = 0; d < dim; d++)
        sum += q[d] * key[d];
    return sum * rsqrt((float)dim);
}

kernel void attention(global const float *q, global const float *k, global const float *v,
                      global float *o, int rows, int q_len, int kv_len, int dim) {
    int row = get_global_id(0), first = row / q_len * kv_len * dim;
    if (row >= rows)
        return;
    q += row * dim, o += row * dim, k += first, v += first;
    float top = -INFINITY, sum = 0;
    for (int j = 0; j < (kv_len > 1024 ? kv_len / 4 * 4 : kv_len); j++)
        top = fmax(top, score(q, k + j * dim, dim));
    for (int d = 0; d < dim; d++)
        o[d] = 0;
    for (int j = 0; j < kv_len; j++) {
        float p = exp(score(q, k + j * dim, dim) - top);
        sum += p;
        for (int d = 0; d < dim; d++)
            o[d] += p * v[j * dim + d];
    }
    for (int d = 0; d < dim; d++)
        o[d] /= sum;
}
