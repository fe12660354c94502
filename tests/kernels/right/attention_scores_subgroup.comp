/* tlbench
op: attention_scores
args: q, k, s, kv_len, dim
groups: kv_len, heads
local: subgroup_size
require: subgroup_size > 0
backend: vulkan
*/
// A group is one subgroup, of whatever width the device has.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x_id = 0) in;
layout(binding = 0) readonly buffer Q { float q[]; };
layout(binding = 1) readonly buffer K { float k[]; };
layout(binding = 2) buffer S { float s[]; };
layout(push_constant) uniform Sizes { uint kv_len, dim; };

void main() {
    uint head = gl_WorkGroupID.y, key = head * kv_len + gl_WorkGroupID.x;
    float sum = 0;
    for (uint d = gl_LocalInvocationID.x; d < dim; d += gl_WorkGroupSize.x)
        sum += q[head * dim + d] * inversesqrt(dim) * k[key * dim + d];
    sum = subgroupAdd(sum);
    if (subgroupElect())
        s[key] = sum;
}
