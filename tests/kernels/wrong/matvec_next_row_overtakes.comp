/* tlbench
op: matvec
args: a, x, y, m, k
groups: min(cdiv(m, 4), max_groups)
*/
// Thread 0 may still be adding one row's sums when the others store those of the next.
// expect: cause=race; reason~overtakes.comp:19; reason~overtakes.comp:24
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint m, k; };
shared float partial[64];

// Only thread 0 gets the whole sum.
float group_sum(float sum) {
    uint t = gl_LocalInvocationID.x;
    partial[t] = sum;
    barrier();
    if (t != 0)
        return 0;
    for (uint other = 1; other < 64; other++)
        sum += partial[other];
    return sum;
}

void main() {
    for (uint row = gl_WorkGroupID.x; row < m; row += gl_NumWorkGroups.x) {
        float sum = 0;
        for (uint p = gl_LocalInvocationID.x; p < k; p += 64)
            sum += a[row * k + p] * x[p];
        sum = group_sum(sum);
        if (gl_LocalInvocationID.x == 0)
            y[row] = sum;
    }
}
