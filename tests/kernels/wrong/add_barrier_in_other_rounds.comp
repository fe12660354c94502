/* tlbench
op: add
args: a, b, y, n
groups: cdiv(n, 64)
backend: sim
*/
// Every thread comes to the barrier once, but not in the same round of the outer loop.
// expect: cause=barrier; reason~in round \d of a loop
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint n; };

void meet() {
    for (int again = 0; again < 2; again++)
        barrier();
}

void main() {
    uint i = gl_GlobalInvocationID.x;
    for (uint turn = 0; turn < 2; turn++)
        if (turn == i % 2)
            meet();
    if (i < n)
        y[i] = a[i] + b[i];
}
