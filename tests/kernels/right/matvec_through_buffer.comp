/* tlbench
op: matvec
scratch: {partial: "f32[m, 64]"}
args: a, x, y, partial, k
groups: m
require: m <= max_groups
*/
// The sums pass through a buffer, which the memory barrier orders.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(binding = 3) coherent buffer Partial { float partial[]; };
layout(push_constant) uniform Sizes { uint k; };

void main() {
    uint row = gl_WorkGroupID.x, t = gl_LocalInvocationID.x;
    float sum = 0;
    for (uint p = t; p < k; p += gl_WorkGroupSize.x)
        sum += a[row * k + p] * x[p];
    partial[row * 64 + t] = sum;
    memoryBarrierBuffer();
    barrier();
    if (t == 0) {
        for (uint other = 1; other < 64; other++)
            sum += partial[row * 64 + other];
        y[row] = sum;
    }
}
