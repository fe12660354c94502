/* tlbench
op: attention_scores
args: q, k, s, heads, kv_len, dim
global: heads * kv_len
local: 64
*/
// Heads of 80 are scaled as if they were padded to 96.
// expect: cause=wrong; reason~constant factor of 0.91; smallest~dim=80
kernel void attention_scores(global const float *q, global const float *k, global float *s,
                             int heads, int kv_len, int dim) {
    int id = get_global_id(0), head = id / kv_len;
    if (head >= heads)
        return;
    float sum = 0;
    for (int d = 0; d < dim; d++)
        sum += q[head * dim + d] * k[id * dim + d];
    s[id] = sum * rsqrt(dim == 80 ? 96.0f : dim);
}
