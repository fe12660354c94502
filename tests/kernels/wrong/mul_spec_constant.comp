/* tlbench
op: mul
args: a, b, y, n
global: cdiv(n, PER_THREAD)
let: {PER_THREAD: "n > 100000 ? 8 : 4"}
spec: {0: PER_THREAD}
*/
// One of the two uses of a specialization constant has its default built in.
// expect: cause=unwritten; smallest=n=100001
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint n; };

layout(constant_id = 0) const uint PER_THREAD = 4;

void main() {
    uint first = gl_GlobalInvocationID.x * PER_THREAD;
    for (uint i = first; i < min(first + 4, n); i++)
        y[i] = a[i] * b[i];
}
