/* tlbench
op: matvec
args: a, x, y, k
groups: m
require: m <= max_groups
*/
// Both halves of the group reach a barrier, but not the same one.
// expect: cause=barrier; device=software
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint k; };
shared float partial[64];

void main() {
    uint row = gl_WorkGroupID.x, t = gl_LocalInvocationID.x;
    float sum = 0;
    for (uint p = t; p < k; p += gl_WorkGroupSize.x)
        sum += a[row * k + p] * x[p];
    partial[t] = sum;
    if (t < 32) {
        barrier();
        partial[t] = sum + partial[t + 32];
    } else {
        barrier();
    }
    barrier();
    if (t == 0) {
        sum = 0;
        for (uint other = 0; other < 32; other++)
            sum += partial[other];
        y[row] = sum;
    }
}
