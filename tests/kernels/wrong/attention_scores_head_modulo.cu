/* tlbench
op: attention_scores
args: q, k, s, heads, kv_heads, kv_len, dim
global: heads * kv_len
local: 128
*/
// Heads go round the KV heads instead of sharing one with their neighbours.
// expect: cause=wrong; smallest~kv_heads=
__global__ void scores(const float *q, const float *k, float *s, int heads, int kv_heads,
                       int kv_len, int dim) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, head = i / kv_len;
    if (head >= heads)
        return;
    float sum = 0;
    for (int d = 0; d < dim; d++)
        sum += q[head * dim + d] * k[(head % kv_heads * kv_len + i % kv_len) * dim + d];
    s[i] = sum * rsqrtf(dim);
}
