/* tlbench
op: matvec
args: a, x, y, k
groups: m
backend: vulkan
*/
// Takes its 32 threads for one subgroup.
// expect: cause=wrong; device=software
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint k; };

void main() {
    float sum = 0;
    for (uint p = gl_LocalInvocationID.x; p < k; p += 32)
        sum += a[gl_WorkGroupID.x * k + p] * x[p];
    sum = subgroupAdd(sum);
    if (gl_LocalInvocationID.x == 0)
        y[gl_WorkGroupID.x] = sum;
}
