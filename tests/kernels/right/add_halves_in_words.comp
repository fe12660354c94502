/* tlbench
op: add
dtype: f16
args: a, b, y, n
global: n
align: 2
backend: vulkan
*/
// Two threads share each word, and the last word may reach past the tensor. A binding holds it all.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) readonly buffer B { uint b[]; };
layout(binding = 2) buffer Y { uint y[]; };
layout(push_constant) uniform Sizes { uint n; };

void main() {
    uint i = gl_GlobalInvocationID.x, shift = i % 2 * 16;
    if (i >= n)
        return;
    float16_t sum = unpackFloat2x16(a[i / 2])[i % 2] + unpackFloat2x16(b[i / 2])[i % 2];
    atomicAnd(y[i / 2], ~(0xffffu << shift));
    atomicOr(y[i / 2], packFloat2x16(f16vec2(sum, 0)) << shift);
}
