/* tlbench
op: weighted_sum
args: p, v, o, heads, kv_heads, kv_len, dim
global: heads * dim
local: 64
*/
// Heads go round the KV heads instead of sharing one with their neighbours.
// expect: cause=wrong; smallest~kv_heads=
kernel void weighted_sum(global const float *p, global const float *v, global float *o, int heads,
                         int kv_heads, int kv_len, int dim) {
    int id = get_global_id(0), head = id / dim;
    if (head >= heads)
        return;
    float sum = 0;
    for (int j = 0; j < kv_len; j++)
        sum += p[head * kv_len + j] * v[(head % kv_heads * kv_len + j) * dim + id % dim];
    o[id] = sum;
}
