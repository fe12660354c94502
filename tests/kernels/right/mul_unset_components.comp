/* tlbench
op: mul
args: a, b, y, n
global: cdiv(n, 4)
*/
// Components past the end stay unset. They are copied and multiplied, but never stored.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint n; };

struct factors {
    vec4 left, right;
};

void fetch(uint first, out factors both) {
    for (uint i = 0; i < 4 && first + i < n; i++) {
        both.left[i] = a[first + i];
        both.right[i] = b[first + i];
    }
}

void main() {
    uint first = 4 * gl_GlobalInvocationID.x;
    factors both;
    fetch(first, both);
    vec4 products = both.left * both.right;
    for (uint i = 0; i < 4 && first + i < n; i++)
        y[first + i] = products[i];
}
