/* tlbench
op: sum_squares
scratch: {partial: "f32[16]", arrived: "u32[1]"}
zero: arrived
args: x, y, partial, arrived, n
groups: 16
require: n <= 20000
backend: vulkan
*/
// The writer acquires and the reader releases.
// expect: cause=race; reason~no fence and signal
#version 450
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
#define FENCE(how) memoryBarrier(gl_ScopeDevice, gl_StorageSemanticsBuffer, how)
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y; };
layout(binding = 2) devicecoherent buffer Partial { float partial[16]; };
layout(binding = 3) coherent buffer Arrived { uint arrived; };
layout(push_constant) uniform Sizes { uint n; };
shared float sums[64];

void main() {
    uint t = gl_LocalInvocationID.x;
    float sum = 0;
    for (uint i = gl_GlobalInvocationID.x; i < n; i += 16 * 64)
        sum += x[i] * x[i];
    sums[t] = sum;
    barrier();
    if (t != 0)
        return;
    for (uint other = 1; other < 64; other++)
        sum += sums[other];
    partial[gl_WorkGroupID.x] = sum;
    FENCE(gl_SemanticsAcquire);
    if (atomicAdd(arrived, 1) == 15) {
        FENCE(gl_SemanticsRelease);
        sum = 0;
        for (uint group = 0; group < 16; group++)
            sum += partial[group];
        y = sum;
    }
}
