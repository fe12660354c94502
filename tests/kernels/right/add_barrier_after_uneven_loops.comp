/* tlbench
op: add
args: a, b, y, n
groups: cdiv(n, 64)
require: n <= 20000
backend: sim
*/
// Threads go round the inner loop unequally often, and meet once in each round of the outer one.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint n; };
shared float tile[64];

void main() {
    uint i = gl_GlobalInvocationID.x, id = gl_LocalInvocationID.x;
    int left = int(id % 5), turn = 0;
    do {
        do
            tile[id] = i < n ? a[i] : 0;
        while (--left > 0);
        barrier();
        left = int(id % 4);
    } while (++turn < 3);
    if (i < n)
        y[i] = tile[id] + b[i];
}
