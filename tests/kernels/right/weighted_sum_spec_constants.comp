/* tlbench
op: weighted_sum
args: p, v, o, heads, heads / kv_heads, kv_len
global: heads * dim
spec: {0: dim}
*/
// The head size is a specialization constant, so every one is a new build.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer P { float p[]; };
layout(binding = 1) readonly buffer V { float v[]; };
layout(binding = 2) buffer O { float o[]; };
layout(push_constant) uniform Sizes { uint heads, group, kv_len; };

layout(constant_id = 0) const uint DIM = 1;

void main() {
    uint id = gl_GlobalInvocationID.x, head = id / DIM;
    if (head >= heads)
        return;
    float sum = 0;
    for (uint j = 0; j < kv_len; j++)
        sum += p[head * kv_len + j] * v[(head / group * kv_len + j) * DIM + id % DIM];
    o[id] = sum;
}
