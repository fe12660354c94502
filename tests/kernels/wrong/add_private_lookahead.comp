/* tlbench
op: add
args: a, b, y, n
global: cdiv(n, 4)
*/
// The last pass fetches the next sum from behind the array, and never uses it.
// expect: cause=bounds; reason~sums
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint n; };

void main() {
    uint first = 4 * gl_GlobalInvocationID.x;
    float sums[4];
    for (uint i = 0; i < 4; i++)
        sums[i] = first + i < n ? a[first + i] + b[first + i] : 0;
    float next = sums[0];
    for (uint i = 0; i < 4 && first + i < n; i++) {
        y[first + i] = next;
        next = sums[i + 1];
    }
}
