/* tlbench
op: kv_append
args: new_k, new_v, indptr, indices, batch_indices, positions, k, v, tokens, kv_heads * dim, page_size
let: {batch: seqs}
require: csr == 1
global: tokens
local: 8
*/
// Finds a token's slot from its sequence and its position, as FlashInfer does.
kernel void append(global const float *new_k, global const float *new_v, global const int *indptr,
                   global const int *indices, global const int *batch_indices,
                   global const int *positions, global float *k, global float *v, int tokens,
                   int width, int page_size) {
    long token = get_global_id(0);
    if (token >= tokens)
        return;
    int position = positions[token];
    long page = indices[indptr[batch_indices[token]] + position / page_size];
    long at = (page * page_size + position % page_size) * width;
    for (int i = 0; i < width; i++) {
        k[at + i] = new_k[token * width + i];
        v[at + i] = new_v[token * width + i];
    }
}
