/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: subgroup_size
require: m <= max_groups && subgroup_size > 0
backend: vulkan
*/
// Lanes without a term skip the shuffles, and the others read them. Devices mostly give 0 there.
// expect: cause=subgroup
#version 450
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x_id = 0) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint k; };

void main() {
    uint row = gl_WorkGroupID.x, t = gl_LocalInvocationID.x;
    float sum = 0;
    for (uint p = t; p < k; p += gl_WorkGroupSize.x)
        sum += a[row * k + p] * x[p];
    if (t < k)
        for (uint distance = gl_SubgroupSize / 2; distance > 0; distance /= 2)
            sum += subgroupShuffleXor(sum, distance);
    if (t == 0)
        y[row] = sum;
}
