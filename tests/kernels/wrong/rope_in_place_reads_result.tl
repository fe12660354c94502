/* tlbench
op: rope
args: y, tokens * heads * dim / 2, heads, dim
global: tokens * heads * dim / 2
local: 64
inplace: {y: x}
*/
// In place, the second of a pair is made from the first after that has turned.
// expect: cause=wrong
kernel void rope(inout T y[], int count, int heads, int dim) {
    int pairs = dim / 2, row = global_id(0) / pairs, i = global_id(0) % pairs, at = row * dim + i;
    if (global_id(0) >= count)
        return;
    float angle = float(row / heads) * pow(10000.0f, -2.0f * float(i) / float(dim));
    store(y, at, load(y, at) * cos(angle) - load(y, at + pairs) * sin(angle));
    store(y, at + pairs, load(y, at) * sin(angle) + load(y, at + pairs) * cos(angle));
}
