#include "tests/unit/support/sample_metal.h"

#include <stddef.h>

const char *const SAMPLE_METAL[] = {
    "# 1 \"k.metal\"\n"
    "constant bool flag [[function_constant(1 + 2)]];\n"
    "struct S {\n"
    "  public:\n"
    "    S(float v) thread : a{v}, b(1.5h) {}\n"
    "    S(float v) device : a{v}, b(1.5h) {}\n"
    "    float get() constant { return a; }\n"
    "    float operator()(int i) const threadgroup;\n"
    "    float a, b;\n"
    "};\n"
    "kernel void other(texture2d<float> t [[texture(0)]]) {\n"
    "#pragma unroll\n"
    "    for (;;) {}\n"
    "}\n"
    "[[kernel, max_total_threads_per_threadgroup(64)]] void k(coherent(device) device float4 *y,\n"
    "        constant uint &n [[buffer(1)]], uint2 i [[thread_position_in_grid]]) {\n"
    "    alignas(16) threadgroup float tile[4], *p;\n"
    "    y[i.x].xy = flag ? y->zw : 0x1p-3 + 2.bf + 0xbf;\n"
    "}\n",

    "namespace outer { inline namespace inner {\n"
    "template <typename T, int N = (1 > 0)> kernel void f(device T *, threadgroup vec<T, 2> *s) {\n"
    "    static constant int table[] = {1, 2};\n"
    "    double d;\n"
    "}\n"
    "template [[host_name(\"j\")]] kernel decltype(f<int>) f<int>;\n"
    "template [[host_name(\"k\" \"\")]] kernel void inner::f<float, 2>(device float *, threadgroup "
    "float2 *);\n"
    "} }\n"
    "extern \"C\" { vertex float4 v() { return 1e3; } }\n",

    "template <class T> [[kernel]] void g(void) {}\n"
    "template <> [[host_name(\"x\")]] kernel void g<int>(void) {}\n"
    "; __metal_named_entry g<float>;\n",
    NULL};
