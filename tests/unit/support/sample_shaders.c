#include "tests/unit/support/sample_shaders.h"

#include "backends/shared/glsl/spirv_module.h"

#define HEAD(threads)                                                                              \
    "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n"                 \
    "layout(binding = 0) buffer Y { float y[]; };\nlayout(local_size_x = " #threads ") in;\n"      \
    "uint t = gl_LocalInvocationIndex;\n"

const char *const SAMPLE_SHADERS[] = {
    /* Branches that part the lanes, and calls that leave early. */
    HEAD(64) "int steps(int n, out bool odd) {\n"
             "    odd = n % 2 == 1;\n"
             "    for (int i = 0;; i++) {\n"
             "        if (n <= 1 || (odd && i > 9)) return i;\n"
             "        if (n % 2 == 0) { n /= 2; continue; }\n"
             "        n = 3 * n + 1;\n"
             "    }\n"
             "}\n"
             "void main() {\n"
             "    bool odd; int sum = steps(int(t), odd);\n"
             "    switch (t % 5) { case 0: sum += 100; case 3: sum += 200; break;\n"
             "                     case 1: break; default: sum -= steps(sum++, odd); }\n"
             "    y[t] = odd ? sum : -sum;\n"
             "}\n",
    /* Copies that must not be seen through. */
    HEAD(64) "float count = 1;\n"
             "float next() { return count++; }\n"
             "void swap(inout vec2 a, inout vec2 b) { vec2 old = a; a = b.yx; b = old; }\n"
             "void main() {\n"
             "    vec2 a = vec2(t, 1), b = vec2(2, 3); float before = 0, now = 1;\n"
             "    for (uint i = 0; i < t % 7; i++) {\n"
             "        swap(a, b); a = a.yx + a.x; float sum = before + now; before = now; now = "
             "sum;\n"
             "    }\n"
             "    y[t] = count + next() * (t > 9 ? next() : count) + dot(a, b) + before;\n"
             "}\n",
    /* Private arrays, tables, and structs of narrow numbers. */
    HEAD(64) "struct item { uint8_t tag; f16vec3 place; bool on; int64_t far[2]; };\n"
             "const i16vec2 TABLE[3] = {{1s, -2s}, {3s, 4s}, {-5s, 6s}};\n"
             "void mark(inout item all[3], uint i) { all[i % 3].far[i % 2] = -int64_t(i); }\n"
             "void main() {\n"
             "    item all[3];\n"
             "    for (uint i = 0; i < 3; i++)\n"
             "        all[i] = item(uint8_t(t + 250), f16vec3(i, t, 2), i == 1, int64_t[](7, 8));\n"
             "    mark(all, t); item one = all[t / 2 % 3];\n"
             "    y[t] = float(one.tag) + float(one.place[t % 3]) + float(one.on) +\n"
             "           float(one.far[1]) * TABLE[t % 3][t % 2];\n"
             "}\n",
    /* Views of one binding, with their layouts. */
    HEAD(1) "struct pair { float first; vec2 second; };\n"
            "layout(binding = 0, std140) buffer V { layout(row_major) mat2x3 m; pair rest[]; };\n"
            "layout(binding = 0) buffer W { vec3 lead; mat3x2 columns; uint16_t halves[]; };\n"
            "void main() {\n"
            "    m = mat2x3(1, 2, 3, 4, 5, 6); m[1][t + 2] = 9;\n"
            "    rest[t + 1] = pair(rest.length(), m[t + 1].yz);\n"
            "    memoryBarrierBuffer();\n"
            "    y[40] = columns[t][1] + lead.y; y[41] = halves.length();\n"
            "}\n",
    /* Shared memory, and atomics there and in a buffer. */
    HEAD(64) "layout(binding = 0) coherent buffer U { uint u[]; };\n"
             "shared int cells[8]; shared vec4 tile[4][16];\n"
             "void main() {\n"
             "    int i = int(t) - 20;\n"
             "    if (t < 8) cells[t] = 5;\n"
             "    tile[t / 16][t % 16] = vec4(t) + vec4(0, 1, 2, 3);\n"
             "    barrier();\n"
             "    atomicAdd(cells[0], i); atomicMin(cells[1], i); atomicMax(cells[2], i);\n"
             "    atomicOr(cells[3], i & 48); atomicAnd(cells[4], ~(i & 1)); atomicXor(cells[5], "
             "i);\n"
             "    atomicExchange(cells[6], 7); atomicCompSwap(cells[7], 5, 9);\n"
             "    atomicMax(u[63], floatBitsToUint(float(t)));\n"
             "    barrier();\n"
             "    if (t < 63) y[t] = t < 8 ? cells[t] : tile[t % 4][t / 4].z;\n"
             "}\n",
    /* Constants that are worked out from others. */
    HEAD(1) "layout(constant_id = 0) const int N = -7;\n"
            "const int PART = N / 2, LENGTH = N * N % 5;\n"
            "const ivec2 BOTH = ivec2(N, 3) * 2;\n"
            "float list[LENGTH];\n"
            "void main() {\n"
            "    y[0] = PART; y[1] = BOTH.x; y[2] = list.length();\n"
            "    if (N < 0) y[3] = inverse(mat2(t + 2, 0, 1, 4))[1][0];\n"
            "}\n",
    NULL,
};

static void add_instruction(text *module, const uint32_t *words, size_t count) {
    uint32_t first = words[0] | (uint32_t)count << SpvWordCountShift;
    text_append_bytes(module, &first, sizeof(first));
    text_append_bytes(module, words + 1, (count - 1) * sizeof(*words));
}

#define ADD(...)                                                                                   \
    add_instruction(module, (const uint32_t[]){__VA_ARGS__},                                       \
                    COUNT_OF(((const uint32_t[]){__VA_ARGS__})))

void sample_cooperative_product(unsigned width, text *module) {
    enum { LOAD = 4457, STORE, MULTIPLY_ADD, NAME_MAIN = 0x6E69616D };
    // clang-format off
    enum {
        MAIN = 1, VOID, SIGNATURE, UINT, FLOAT, FLOATS, BLOCK, TO_BLOCK, TO_FLOAT, Y, START, FIRST,
        TO_INPUT, LANE_ID, LANE, WIDTH, INDEX, PLACE = INDEX + 2, VALUE = PLACE + 2, SUM = VALUE + 2,
        NUMBER, MATRIX = NUMBER + PRODUCT_SIDE + 1, LOADED = MATRIX + 3, BOUND = LOADED + 3
    };
    // clang-format on
    const uint32_t header[SPIRV_HEADER_WORDS] = {SpvMagicNumber, SPIRV_1_3, 0, BOUND, 0};
    const uint32_t side = NUMBER + PRODUCT_SIDE;
    text_append_bytes(module, header, sizeof(header));
    ADD(SpvOpEntryPoint, SpvExecutionModelGLCompute, MAIN, NAME_MAIN, 0);
    ADD(SpvOpExecutionMode, MAIN, SpvExecutionModeLocalSize, width, 1, 1);
    ADD(SpvOpDecorate, FLOATS, SpvDecorationArrayStride, 4);
    ADD(SpvOpDecorate, BLOCK, SpvDecorationBlock);
    ADD(SpvOpDecorate, LANE_ID, SpvDecorationBuiltIn, SpvBuiltInLocalInvocationIndex);
    ADD(SpvOpTypeVoid, VOID);
    ADD(SpvOpTypeFunction, SIGNATURE, VOID);
    ADD(SpvOpTypeInt, UINT, 32, 0);
    ADD(SpvOpTypeFloat, FLOAT, 32);
    ADD(SpvOpTypeRuntimeArray, FLOATS, FLOAT);
    ADD(SpvOpTypeStruct, BLOCK, FLOATS);
    ADD(SpvOpTypePointer, TO_BLOCK, SpvStorageClassStorageBuffer, BLOCK);
    ADD(SpvOpTypePointer, TO_FLOAT, SpvStorageClassStorageBuffer, FLOAT);
    ADD(SpvOpVariable, TO_BLOCK, Y, SpvStorageClassStorageBuffer);
    ADD(SpvOpTypePointer, TO_INPUT, SpvStorageClassInput, UINT);
    ADD(SpvOpVariable, TO_INPUT, LANE_ID, SpvStorageClassInput);
    ADD(SpvOpConstant, UINT, WIDTH, width);
    for (uint32_t i = 0; i <= PRODUCT_SIDE; i++)
        ADD(SpvOpConstant, UINT, NUMBER + i, i);
    for (uint32_t use = 0; use < 3; use++)
        ADD(SPIRV_OP_TYPE_COOPERATIVE_MATRIX, MATRIX + use, FLOAT, NUMBER + SpvScopeSubgroup, side,
            side, NUMBER + use);
    ADD(SpvOpFunction, VOID, MAIN, 0, SIGNATURE);
    ADD(SpvOpLabel, START);
    ADD(SpvOpAccessChain, TO_FLOAT, FIRST, Y, NUMBER, NUMBER);
    ADD(SpvOpLoad, UINT, LANE, LANE_ID);
    for (uint32_t i = 0; i < PRODUCT_SIDE * PRODUCT_SIDE / width; i++) {
        ADD(SpvOpIAdd, UINT, INDEX + i, LANE, i ? WIDTH : NUMBER);
        ADD(SpvOpAccessChain, TO_FLOAT, PLACE + i, Y, NUMBER, INDEX + i);
        ADD(SpvOpConvertUToF, FLOAT, VALUE + i, INDEX + i);
        ADD(SpvOpStore, PLACE + i, VALUE + i);
    }
    ADD(SpvOpControlBarrier, NUMBER + SpvScopeSubgroup, NUMBER + SpvScopeSubgroup, NUMBER);
    for (uint32_t use = 0; use < 3; use++)
        ADD(LOAD, MATRIX + use, LOADED + use, FIRST, NUMBER + (use == 1), side);
    ADD(MULTIPLY_ADD, MATRIX + 2, SUM, LOADED, LOADED + 1, LOADED + 2);
    ADD(SpvOpControlBarrier, NUMBER + SpvScopeSubgroup, NUMBER + SpvScopeSubgroup, NUMBER);
    ADD(STORE, FIRST, SUM, NUMBER, side);
    ADD(SpvOpReturn);
    ADD(SpvOpFunctionEnd);
}
