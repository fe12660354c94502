/* tlbench
op: dense
args: x, w, bias, y, m, n, k
global: m * n
*/
// The push constants list n before m, which square outputs hide.
// expect: cause=wrong|overread .*
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) readonly buffer W { float w[]; };
layout(binding = 2) readonly buffer BIAS { float bias[]; };
layout(binding = 3) buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint n, m, k; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= m * n)
        return;
    float sum = bias[id % n];
    for (uint p = 0; p < k; p++)
        sum += x[id / n * k + p] * w[id % n * k + p];
    y[id] = sum;
}
