/* tlbench
op: mla_decode
args: q, kv, table, lens, o, seqs, heads, dim, dim + rope_dim, page_size, max_pages
global: seqs * heads
local: 8
*/
// Fills its last tile from slot 0, with a weight of 0.
// expect: cause=nan
kernel void mla(global const float *q, global const float *kv, global const int *table,
                global const int *lens, global float *o, int seqs, int heads, int dim, int width,
                int page_size, int max_pages) {
    int row = get_global_id(0), seq = row / heads;
    if (seq >= seqs)
        return;
    int first = 0, end = lens[seq];
    q += row * width, o += row * dim, table += seq * max_pages;
    float top = -FLT_MAX, sum = 0;
    for (int d = 0; d < dim; d++)
        o[d] = 0;
    for (int j = first; j < (end + 7) / 8 * 8; j++) {
        int at = j >= end ? 0 : (table[j / page_size] * page_size + j % page_size) * width;
        float score = 0;
        for (int d = 0; d < width; d++)
            score += q[d] * kv[at + d] * rsqrt((float)width);
        score = j < end ? score : -INFINITY;
        float higher = fmax(top, score), fade = exp(top - higher), p = exp(score - higher);
        sum = sum * fade + p, top = higher;
        for (int d = 0; d < dim; d++)
            o[d] = o[d] * fade + p * kv[at + d];
    }
    for (int d = 0; d < dim; d++)
        o[d] /= sum;
}
