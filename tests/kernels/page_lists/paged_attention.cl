/* tlbench
op: paged_attention
args: q, k, v, indptr, indices, last_page_len, q_starts, o, tokens, heads, kv_heads, dim, page_size,
  q_max
let: {shortest: min_len}
require: csr == 1
global: tokens * heads
local: 8
*/
// Takes FlashInfer's lists of pages in place of a table and lengths.
kernel void attend(global const float *q, global const float *k, global const float *v,
                   global const int *indptr, global const int *indices,
                   global const int *last_page_len, global const int *q_starts, global float *o,
                   int tokens, int heads, int kv_heads, int dim, int page_size, int q_max) {
    int row = get_global_id(0), token = row / heads, seq = token / q_max;
    if (token >= tokens)
        return;
    while (q_starts[seq + 1] <= token)
        seq++;
    int pages = indptr[seq + 1] - indptr[seq];
    int length = pages ? (pages - 1) * page_size + last_page_len[seq] : 0;
    int end = length - (q_starts[seq + 1] - 1 - token);
    q += (long)row * dim, o += (long)row * dim, indices += indptr[seq];
    float top = -FLT_MAX, sum = 0;
    for (int d = 0; d < dim; d++)
        o[d] = 0;
    for (int j = 0; j < end; j++) {
        long slot = (long)indices[j / page_size] * page_size + j % page_size;
        long at = (slot * kv_heads + row % heads / (heads / kv_heads)) * dim;
        float score = 0;
        for (int d = 0; d < dim; d++)
            score += q[d] * k[at + d] * rsqrt((float)dim);
        float higher = fmax(top, score), fade = exp(top - higher), p = exp(score - higher);
        sum = sum * fade + p, top = higher;
        for (int d = 0; d < dim; d++)
            o[d] = o[d] * fade + p * v[at + d];
    }
    for (int d = 0; end > 0 && d < dim; d++)
        o[d] /= sum;
}
