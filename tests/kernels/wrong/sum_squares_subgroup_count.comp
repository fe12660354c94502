/* tlbench
op: sum_squares
args: x, y, n
groups: 1
backend: vulkan
*/
// One subgroup adds the sums of all, which needs no more subgroups than lanes.
// expect: cause=wrong; device=software
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 512) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint n; };

shared float partial[512];

void main() {
    float sum = 0;
    for (uint i = gl_LocalInvocationID.x; i < n; i += 512)
        sum += x[i] * x[i];
    partial[gl_SubgroupID] = subgroupAdd(sum);
    barrier();
    uint lane = gl_SubgroupInvocationID;
    sum = subgroupAdd(lane < gl_NumSubgroups ? partial[lane] : 0);
    if (gl_LocalInvocationID.x == 0)
        y[0] = sum;
}
