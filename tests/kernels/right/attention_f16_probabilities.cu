/* tlbench
op: attention
dtype: f16
args: q, k, v, o, heads / kv_heads, q_len, kv_len, kv_cap, causal
groups: batch * heads * q_len
local: 32
require: dim == 64
*/
// Rounds its probabilities to f16 and folds log2(e) into the scale, as flash attention does.
#include <cuda_fp16.h>

__global__ void attention(const half2 *q, const half2 *k, const half2 *v, half2 *o, int group,
                          int q_len, int kv_len, int kv_cap, int causal) {
    size_t row = blockIdx.x, first = row / q_len / group * kv_cap;
    int seen = causal ? row % q_len + 1 + kv_len - q_len : kv_len, d = threadIdx.x;
    float2 query = __half22float2(q[row * 32 + d]), out = {0, 0};
    float top = -INFINITY, sum = 0;
    for (size_t j = first; j < first + seen; j++) {
        float2 key = __half22float2(k[j * 32 + d]), value = __half22float2(v[j * 32 + d]);
        float score = (query.x * key.x + query.y * key.y) * (1.44269504f / 8);
        for (int step = 16; step; step /= 2)
            score += __shfl_xor_sync(~0u, score, step);
        float higher = fmaxf(top, score), fade = exp2f(top - higher), p = exp2f(score - higher);
        sum = sum * fade + p, top = higher;
        p = __half2float(__float2half(p));
        out = make_float2(out.x * fade + p * value.x, out.y * fade + p * value.y);
    }
    o[row * 32 + d] = __floats2half2_rn(out.x / sum, out.y / sum);
}
