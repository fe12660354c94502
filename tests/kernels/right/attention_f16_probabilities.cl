/* tlbench
op: attention
dtype: f16
args: q, k, v, o, batch * heads * q_len, heads / kv_heads, q_len, kv_len, kv_cap, causal
global: batch * heads * q_len
local: 8
require: dim == 16 || dim == 64
define: {DIM: dim}
*/
// Rounds its probabilities to f16 and folds log2(e) into the scale, as flash attention does.
float to_f16(float v) {
    ushort bits;
    vstore_half(v, 0, (half *)&bits);
    return vload_half(0, (half *)&bits);
}

kernel void attention(global const half *q, global const half *k, global const half *v,
                      global half *o, int rows, int group, int q_len, int kv_len, int kv_cap,
                      int causal) {
    int row = get_global_id(0), first = row / q_len / group * kv_cap;
    if (row >= rows)
        return;
    float top = -INFINITY, sum = 0, out[DIM] = {0};
    for (int j = first; j < first + (causal ? row % q_len + 1 + kv_len - q_len : kv_len); j++) {
        float score = 0;
        for (int d = 0; d < DIM; d++)
            score += vload_half(row * DIM + d, q) * vload_half(j * DIM + d, k);
        score *= M_LOG2E_F * rsqrt((float)DIM);
        float higher = fmax(top, score), fade = exp2(top - higher), p = exp2(score - higher);
        sum = sum * fade + p, top = higher, p = to_f16(p);
        for (int d = 0; d < DIM; d++)
            out[d] = out[d] * fade + p * vload_half(j * DIM + d, v);
    }
    for (int d = 0; d < DIM; d++)
        vstore_half(out[d] / sum, row * DIM + d, o);
}
