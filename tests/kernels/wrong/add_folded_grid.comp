/* tlbench
op: add
args: a, b, y, n
groups: min(cdiv(n, 64), 65535), cdiv(n, 64 * 65535)
*/
// Folds a long grid at 65535 groups and unfolds it at 65536.
// expect: cause=unwritten
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint n; };

void main() {
    uint i = gl_GlobalInvocationID.y * 65536 * 64 + gl_GlobalInvocationID.x;
    if (i < n)
        y[i] = a[i] + b[i];
}
