/* tlbench
op: embedding
types: {ids: i64}
args: table, ids, y, tokens, vocab, dim
global: tokens
local: 8
*/
// An id passes through 16 bits, which was enough for older vocabularies.
// expect: cause=wrong
kernel void embedding(global const float *table, global const long *ids, global float *y,
                      int tokens, int vocab, int dim) {
    int token = get_global_id(0);
    if (token >= tokens)
        return;
    long id = (ushort)ids[token];
    for (int i = 0; i < dim; i++)
        y[token * dim + i] = table[id * dim + i];
}
