/* tlbench
op: weighted_sum
args: p, v, o, heads, kv_len, dim
global: heads * dim
*/
// Unrolled by two with only the weight masked, so v is read past its end.
// expect: cause=overread v
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer P { float p[]; };
layout(binding = 1) readonly buffer V { float v[]; };
layout(binding = 2) buffer O { float o[]; };
layout(push_constant) uniform Sizes { uint heads, kv_len, dim; };

void main() {
    uint id = gl_GlobalInvocationID.x, head = id / dim;
    if (head >= heads)
        return;
    float sum = 0;
    for (uint j = 0; j < (kv_len + 1) / 2 * 2; j++)
        sum += float(j < kv_len) * p[head * kv_len + min(j, kv_len - 1)] *
               v[(head * kv_len + j) * dim + id % dim];
    o[id] = sum;
}
