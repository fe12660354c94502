/* tlbench
op: add
args: a, b, y, n
groups: cdiv(n, 64)
backend: sim
*/
// barrier() alone orders only shared memory.
// expect: cause=race; reason~barrier between them that does not cover
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) coherent buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint n; };

void main() {
    uint own = gl_GlobalInvocationID.x, mirrored = own ^ 63;
    if (own < n)
        y[own] = a[own];
    barrier();
    if (mirrored < n)
        y[mirrored] += b[mirrored];
}
