/* tlbench
op: silu_mul
args: gate, up, y, n
global: n
*/
// Tests the group against n instead of the thread.
// expect: cause=overrun y
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer GATE { float gate[]; };
layout(binding = 1) readonly buffer UP { float up[]; };
layout(binding = 2) buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint n; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (gl_WorkGroupID.x * 64 < n)
        y[i] = gate[i] / (1 + exp(-gate[i])) * up[i];
}
