/* tlbench
op: matvec
args: a, x, y, k
groups: m
require: m <= max_groups
*/
// Runs along one row of a shared array into the next ones, which GLSL leaves undefined.
// expect: cause=bounds; reason~partial
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint k; };
shared float partial[8][8];

void main() {
    uint row = gl_WorkGroupID.x, t = gl_LocalInvocationIndex;
    float sum = 0;
    for (uint p = t; p < k; p += 64)
        sum += a[row * k + p] * x[p];
    partial[gl_LocalInvocationID.y][gl_LocalInvocationID.x] = sum;
    barrier();
    if (t == 0) {
        for (uint other = 1; other < 64; other++)
            sum += partial[0][other];
        y[row] = sum;
    }
}
