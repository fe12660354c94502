/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: subgroup_size
require: m <= max_groups && subgroup_size > 0
backend: vulkan
*/
// A group is one subgroup, so that subgroup's barrier is enough.
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x_id = 0) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint k; };
shared float partial[128];

void main() {
    uint row = gl_WorkGroupID.x, t = gl_LocalInvocationID.x;
    float sum = 0;
    for (uint p = t; p < k; p += gl_WorkGroupSize.x)
        sum += a[row * k + p] * x[p];
    partial[t] = sum;
    barrier();
    for (uint distance = gl_SubgroupSize / 2; distance > 0; distance /= 2) {
        if (t < distance)
            partial[t] += partial[t + distance];
        subgroupBarrier();
    }
    if (t == 0)
        y[row] = partial[0];
}
