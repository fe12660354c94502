/* tlbench
op: matvec
args: a, x, y, m, k
global: m
require: k <= 4096
*/
// The sum starts from whatever the variable holds. Most compilers make that 0.
// expect: cause=unset; reason~comp:19: .* reads sum,
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint m, k; };

float product(uint row) {
    float sum;
    for (uint p = 0; p < k; p++)
        sum += a[row * k + p] * x[p];
    return sum;
}

void main() {
    if (gl_GlobalInvocationID.x < m)
        y[gl_GlobalInvocationID.x] = product(gl_GlobalInvocationID.x);
}
