/* tlbench
op: embedding
types: {ids: i64}
args: table, ids, y, tokens, vocab, dim
global: tokens
local: 8
*/
// It takes the id 0 for padding.
// expect: cause=wrong
kernel void embedding(global const float *table, global const long *ids, global float *y,
                      int tokens, int vocab, int dim) {
    int token = get_global_id(0);
    if (token >= tokens)
        return;
    long id = ids[token];
    for (int i = 0; i < dim; i++)
        y[token * dim + i] = id ? table[id * dim + i] : 0;
}
