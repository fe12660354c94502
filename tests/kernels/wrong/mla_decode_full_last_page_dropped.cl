/* tlbench
op: mla_decode
args: q, kv, indptr, indices, last_page_len, o, seqs, heads, dim, dim + rope_dim, page_size
require: csr == 1
global: seqs * heads
local: 8
*/
// Takes the length of the last page for a remainder, and so loses a page that is full.
// expect: cause=wrong|nan
kernel void mla(global const float *q, global const float *kv, global const int *indptr,
                global const int *indices, global const int *last_page_len, global float *o,
                int seqs, int heads, int dim, int width, int page_size) {
    int row = get_global_id(0), seq = row / heads;
    if (seq >= seqs)
        return;
    int end = (indptr[seq + 1] - indptr[seq] - 1) * page_size + last_page_len[seq] % page_size;
    q += row * width, o += row * dim, indices += indptr[seq];
    float top = -FLT_MAX, sum = 0;
    for (int d = 0; d < dim; d++)
        o[d] = 0;
    for (int j = 0; j < end; j++) {
        int at = (indices[j / page_size] * page_size + j % page_size) * width;
        float score = 0;
        for (int d = 0; d < width; d++)
            score += q[d] * kv[at + d] * rsqrt((float)width);
        float higher = fmax(top, score), fade = exp(top - higher), p = exp(score - higher);
        sum = sum * fade + p, top = higher;
        for (int d = 0; d < dim; d++)
            o[d] = o[d] * fade + p * kv[at + d];
    }
    for (int d = 0; d < dim; d++)
        o[d] /= sum;
}
