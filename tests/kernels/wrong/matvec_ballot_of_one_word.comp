/* tlbench
op: matvec
args: a, x, y, k
groups: m
require: m <= max_groups && subgroup_size > 0
backend: vulkan
*/
// Counts the lanes in the first word of a ballot, which holds them all only up to a width of 32.
// expect: cause=subgroup
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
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
    uint lanes = bitCount(subgroupBallot(true).x);
    for (uint distance = lanes / 2; distance > 0; distance /= 2)
        sum += subgroupShuffleXor(sum, distance);
    if (subgroupElect())
        partial[gl_SubgroupID] = sum;
    barrier();
    if (t == 0) {
        for (uint other = 1; other < gl_NumSubgroups; other++)
            sum += partial[other];
        y[row] = sum;
    }
}
