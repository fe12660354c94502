/* tlbench
op: attention
args: q, k, v, o, q_len, kv_len, causal
groups: batch * heads * q_len
local: 32
require: dim == 32
*/
// The causal mask starts in the top left corner, which is right only where q_len == kv_len.
// expect: cause=wrong; smallest~causal=1
__global__ void attention(const float *q, const float *k, const float *v, float *o, int q_len,
                          int kv_len, int causal) {
    size_t row = blockIdx.x, first = row / q_len * kv_len;
    int seen = causal ? row % q_len + 1 : kv_len, d = threadIdx.x;
    float top = -INFINITY, sum = 0, out = 0;
    for (int j = 0; j < seen; j++) {
        float score = q[row * 32 + d] * k[(first + j) * 32 + d] * rsqrtf(32);
        for (int step = 16; step; step /= 2)
            score += __shfl_xor_sync(~0u, score, step);
        float higher = fmaxf(top, score), fade = expf(top - higher), p = expf(score - higher);
        sum = sum * fade + p, out = out * fade + p * v[(first + j) * 32 + d], top = higher;
    }
    o[row * 32 + d] = out / sum;
}
