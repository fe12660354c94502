/* tlbench
op: paged_attention
args: q, k, v, table, lens, q_starts, o, tokens, heads, kv_heads, dim, page_size, max_pages, q_max,
  window
global: tokens * heads
local: 8
*/
// Sees `window` keys besides the query's own.
// expect: cause=wrong|nan; smallest~window=
kernel void paged(global const float *q, global const float *k, global const float *v,
                  global const int *table, global const int *lens, global const int *q_starts,
                  global float *o, int tokens, int heads, int kv_heads, int dim, int page_size,
                  int max_pages, int q_max, int window) {
    int row = get_global_id(0), token = row / heads, seq = q_max == 1 ? token : 0;
    if (token >= tokens)
        return;
    while (q_starts[seq + 1] <= token)
        seq++;
    int end = lens[seq] - (q_starts[seq + 1] - 1 - token);
    int first = window ? max(end - 1 - window, 0) : 0;
    q += row * dim, o += row * dim, table += seq * max_pages;
    float top = -FLT_MAX, sum = 0;
    for (int d = 0; d < dim; d++)
        o[d] = 0;
    for (int j = first; j < end; j++) {
        int slot = table[j / page_size] * page_size + j % page_size;
        int at = (slot * kv_heads + row % heads / (heads / kv_heads)) * dim;
        float score = 0;
        for (int d = 0; d < dim; d++)
            score += q[d] * k[at + d] * rsqrt((float)dim);
        float higher = fmax(top, score), fade = exp(top - higher), p = exp(score - higher);
        sum = sum * fade + p, top = higher;
        for (int d = 0; d < dim; d++)
            o[d] = o[d] * fade + p * v[at + d];
    }
    for (int d = 0; d < dim; d++)
        o[d] /= sum;
}
