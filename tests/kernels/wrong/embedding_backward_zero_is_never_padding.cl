/* tlbench
op: embedding_backward
types: {ids: i64}
args: dy, ids, dtable, tokens, dim, padding_idx
accumulate: dtable
global: dim
local: 8
*/
// It takes a padding_idx of 0 for none.
// expect: cause=wrong
kernel void embedding_backward(global const float *dy, global const long *ids, global float *dtable,
                               int tokens, int dim, int padding_idx) {
    int col = get_global_id(0);
    for (int token = 0; col < dim && token < tokens; token++)
        if (padding_idx <= 0 || ids[token] != padding_idx)
            dtable[ids[token] * dim + col] += dy[(long)token * dim + col];
}
