/* tlbench
op: matvec
args: a, x, y, m, k
global: m
require: k <= 4096
*/
// The tile's tail is never written, and 0 times what it holds may be NaN.
// expect: cause=unset; reason~tile
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(location = 0) uniform uint m;
layout(location = 1) uniform uint k;
shared float tile[32];

void main() {
    uint row = min(gl_GlobalInvocationID.x, m - 1), t = gl_LocalInvocationID.x;
    float sum = 0;
    for (uint first = 0; first < k; first += 32) {
        if (first + t < k)
            tile[t] = x[first + t];
        barrier();
        for (uint p = 0; p < 32; p++) {
            float weight = first + p < k ? a[row * k + first + p] : 0;
            sum += weight * tile[p];
        }
        barrier();
    }
    if (gl_GlobalInvocationID.x < m)
        y[row] = sum;
}
