/* What GLSL computes on the simulator: against lavapipe, and else against plain loops. */
#include "tests/unit/support/sample_shaders.h"
#include "tests/unit/support/shader_rig.h"

#include <math.h>
#include <string.h>

#define EXTENSION(name) "#extension GL_" name " : require\n"

static device *lavapipe, *simulators[2];

static rig_outcome simulate(device *dev, kernel_source source, const launch_arg *args,
                            size_t count) {
    rig_outcome outcome = rig_run(dev, source, args, count);
    if (outcome.batch.found)
        fail_msg("%s", outcome.batch.found->summary);
    return outcome;
}

static void test_samples_agree_with_lavapipe(void **state) {
    (void)state;
    for (int sample = 0; SAMPLE_SHADERS[sample]; sample++) {
        kernel_source source = rig_source(SAMPLE_SHADERS[sample]);
        rig_outcome wanted = rig_run(lavapipe, source, NULL, 0);
        for (size_t d = 0; d < COUNT_OF(simulators); d++) {
            rig_outcome got = simulate(simulators[d], source, NULL, 0);
            for (int i = 0; i < RIG_OUTPUTS; i++)
                if (got.y[i] != wanted.y[i])
                    fail_msg("sample %d: y[%d] is %g, not %g", sample, i, got.y[i], wanted.y[i]);
        }
    }
}

/* mix_in makes one number of several, in which each has its own weight. */
static const char EXPRESSION_HEAD[] =
    RIG_VERSION EXTENSION("EXT_shader_explicit_arithmetic_types") RIG_OUTPUT
    "layout(local_size_x = 1) in;\n"
    "layout(push_constant) uniform P { vec4 v; ivec4 n; };\n"
    "float mix_in(vec4 a) { return dot(a, vec4(1, 0.7, 0.4, 1.9)); }\n"
    "float mix_in(vec3 a) { return mix_in(vec4(a, 0)); }\n"
    "float mix_in(vec2 a) { return mix_in(vec4(a, 0, 0)); }\n"
    "float mix_in(float a) { return a; }\n"
    "uint folded(uint64_t a) { return uint(a) + 3 * uint(a >> 32); }\n"
    "uint folded(uvec4 a) { return a.x + 3 * a.y + 5 * a.z + 7 * a.w; }\n"
    "void main() {\n"
    "    uvec4 u = uvec4(n), w; ivec4 e, f; vec4 whole, p = abs(v) + 0.1, unit = v / 64;\n"
    "    i8vec4 b = i8vec4(n); u8vec4 ub = u8vec4(n); i16vec4 s = i16vec4(n);\n"
    "    int64_t l = int64_t(n.x) * 100003 * n.y; f16vec4 h = f16vec4(v); dvec4 d = v;\n"
    "    mat4 m = mat4(v, v.yzwx * 2, p, p.wzyx + 1); mat2x3 r = mat2x3(v.xyz, p.wzy);\n";

static const char *const INTEGERS[] = {
    "folded(uvec4(n * n.yzwx - n.z + -n))",
    "folded(uvec4(n / 7 + n / n.y))",
    "folded(u / 7u + u % u.y)",
    "folded(uvec4(abs(n) % 5))",
    "folded(uvec4(n >> 3) + (u >> 3) + (u << (u.y & 31)))",
    "folded(~u & u.yzwx | u.z ^ u.w)",
    "folded(uvec4(b * b.yzwx + b / int8_t(3) - (b >> 2)))",
    "folded(uvec4(ub + ub.yzwx + (ub << 3) + ~ub / uint8_t(3)))",
    "folded(uvec4(s * s.yzwx + abs(s) + min(s, s.y) + sign(s)))",
    "folded(uint64_t(l * l + l / 11 + (l >> 9) + abs(l)))",
    "folded(uint64_t(l) / 13 + uint64_t(l) % 1000 + uint64_t(b.x) + uint64_t(ub.x))",
    "folded(uvec4(lessThan(n, n.yzwx)) + 2 * uvec4(lessThanEqual(u, u.yzwx)))",
    "folded(uvec4(greaterThan(b, b.yzwx)) + 2 * uvec4(greaterThanEqual(ub, ub.yzwx)))",
    "folded(uvec4(lessThan(v, v.yzwx)) + 2 * uvec4(notEqual(h, h.xxzz)))",
    "uint(any(equal(n, n.yyww))) + 2 * uint(all(lessThan(v, p))) + 4 * uint(n.x < 0 ^^ n.y < 0)",
    "folded(uvec4(mix(lessThan(v, vec4(0)), lessThan(n, ivec4(0)), equal(u & 1, uvec4(0)))))",
    "folded(uvec4(isnan(uintBitsToFloat(u))) + 2 * uvec4(isinf(p * 3e38)))",
    "folded(uvec4(clamp(n, -9, 99)) + clamp(u, 9, 99) + max(u, u.yzwx) + uvec4(max(n, n.yzwx)))",
    "folded(uvec4(bitfieldExtract(n, 3, 9)) + bitfieldExtract(u, 3, n.x & 15))",
    "folded(uvec4(bitfieldExtract(n, n.y & 7, n.x & 15)))",
    "folded(bitfieldInsert(u, u.yzwx, 5, n.x & 15) + bitfieldReverse(u))",
    "folded(uvec4(bitCount(n) + 40 * findLSB(n) + 1600 * findMSB(n) + 64000 * findMSB(u)))",
    "folded(uaddCarry(u, u.yzwx, w)) + 11 * folded(w)",
    "folded(usubBorrow(u, u.yzwx, w)) + 11 * folded(w)",
    "(umulExtended(u, u.yzwx, w, u), folded(w) + 11 * folded(u))",
    "(imulExtended(n, n.yzwx, e, f), folded(uvec4(e + 11 * f)))",
    "folded(uvec4(ivec4(v)) + uvec4(p) + uvec4(i16vec4(h)) + uvec4(i64vec4(d * 1e9) >> 8))",
    "packHalf2x16(floor(v.xy)) + packUnorm4x8(unit) + packSnorm4x8(unit)",
    "packUnorm2x16(unit.xy) + packSnorm2x16(unit.zw)",
    "uint(pack32(b)) + pack32(u16vec2(s.zw)) + folded(pack64(u.xy)) + uint(pack16(ub.yz))",
    "folded(uvec4(unpack8(n.x)) + uvec4(unpack16(uint64_t(l))))",
    "folded(uvec4(unpackDouble2x32(d.x), floatBitsToUint(v.zw)))",
    "(whole = frexp(v, e), folded(uvec4(e) + floatBitsToUint(whole)))",
    "folded((n + n)[n.x & 3] * u)",
};

static const char *const REALS[] = {
    "v * v.yzwx - v / p + -v",
    "mod(v, p.yzwx)",
    "vec4(n) / 3 + vec4(u) / 5 + vec4(b) + vec4(ub) + float(l) / 1e6",
    "vec4(h * h.yzwx + h.z)",
    "vec4(d * d.yzwx / 3 + sqrt(abs(d)) + floor(d))",
    "floor(v) + 2 * ceil(v) + 4 * trunc(v) + 8 * roundEven(v) + 16 * fract(v)",
    "sign(v) + step(v.yzwx, v) * 3 + clamp(v, -1, 2) + min(v, v.y) - max(v, v.z)",
    "mix(v, p.yzwx, unit) + fma(v, p, unit)",
    "smoothstep(-9, 20, v)",
    "radians(v) + degrees(unit)",
    "sin(v) + 2 * cos(v) + tan(unit)",
    "asin(unit) + 2 * acos(unit) + atan(v) + atan(v, v.yzwx)",
    "sinh(unit) + 2 * cosh(unit) + 4 * tanh(v)",
    "asinh(v) + 2 * acosh(p + 1) + 4 * atanh(unit)",
    "exp(unit) + 2 * exp2(unit) + log(p) + 3 * log2(p)",
    "pow(p, unit) + sqrt(p) + inversesqrt(p)",
    "modf(v, whole) * 50 + whole",
    "ldexp(v, n % 4)",
    "length(v) + 3 * distance(v, p.yzwx)",
    "cross(v.xyz, p.wzy) + normalize(v.xyz)",
    "faceforward(p, v, v.wzyx) + reflect(v, normalize(p))",
    "refract(normalize(v), normalize(p), 0.8) + refract(normalize(v), normalize(p.wzyx), 3.0)",
    "m * v + 2 * (v * m)",
    "(m * transpose(m) * 0.5)[2]",
    "r * v.xy + (outerProduct(v.xyz, p.xy) + r)[1]",
    "v.xyz * r + (transpose(r) * mat3(m))[2]",
    "determinant(m) + determinant(mat3(m)) + determinant(mat2(m))",
    "(inverse(m) * p) * 100",
    "inverse(mat3(m))[1] * 100",
    "unpackUnorm4x8(u.x) + 2 * unpackSnorm4x8(u.y)",
    "unpackUnorm2x16(u.x) + 2 * unpackSnorm2x16(u.y) + unpackHalf2x16(u.z & 0xbfffbfffu)",
};

/* lavapipe's own functions, and its rounding to f16, are only this near. */
static const double REAL_TOLERANCE = 3e-3;

static void compare_expressions(const char *const *expressions, size_t count, bool are_exact) {
    const launch_arg OPERANDS[][8] = {
        {RIG_REAL(1.5F), RIG_REAL(-2.25F), RIG_REAL(7.75F), RIG_REAL(0.375F), RIG_INT(5),
         RIG_INT(-3), RIG_INT(200), RIG_INT(0)},
        {RIG_REAL(-40.5F), RIG_REAL(13), RIG_REAL(-0.625F), RIG_REAL(2.5F), RIG_INT(-1234567),
         RIG_INT(2000000011), RIG_INT(-129), RIG_INT(40000)},
    };
    text code = {0};
    text_append(&code, EXPRESSION_HEAD);
    for (size_t i = 0; i < count; i++)
        text_printf(&code, "    y[%zu] = %s(%s); u = uvec4(n);\n", i,
                    are_exact ? "uintBitsToFloat" : "mix_in", expressions[i]);
    text_append(&code, "}\n");
    for (size_t set = 0; set < COUNT_OF(OPERANDS); set++) {
        rig_outcome wanted = rig_run(lavapipe, rig_source(code.data), OPERANDS[set], 8);
        rig_outcome got = simulate(simulators[0], rig_source(code.data), OPERANDS[set], 8);
        uint32_t got_bits[RIG_OUTPUTS], wanted_bits[RIG_OUTPUTS];
        memcpy(got_bits, got.y, sizeof(got_bits));
        memcpy(wanted_bits, wanted.y, sizeof(wanted_bits));
        for (size_t i = 0; i < count; i++) {
            double error = fabs((double)got.y[i] - wanted.y[i]) / (fabsf(wanted.y[i]) + 1);
            if (are_exact ? got_bits[i] != wanted_bits[i] : !(error <= REAL_TOLERANCE))
                fail_msg("set %zu: %s is %g (%#x), not %g (%#x)", set, expressions[i], got.y[i],
                         got_bits[i], wanted.y[i], wanted_bits[i]);
        }
    }
    text_free(&code);
}

static void test_integers_agree_with_lavapipe(void **state) {
    (void)state;
    compare_expressions(INTEGERS, COUNT_OF(INTEGERS), true);
}

static void test_reals_agree_with_lavapipe(void **state) {
    (void)state;
    compare_expressions(REALS, COUNT_OF(REALS), false);
}

/* Runs a shader of 64 threads, each of which writes 1, or minus the line of a claim that fails. */
static void expect_claims_to_hold(const char *code) {
    for (size_t d = 0; d < COUNT_OF(simulators); d++) {
        rig_outcome got = simulate(simulators[d], rig_source(code), NULL, 0);
        for (int i = 0; i < RIG_OUTPUTS; i++)
            if (got.y[i] != 1)
                fail_msg("sim:%zu, thread %d: line %g", d, i, -got.y[i]);
    }
}

#define CLAIMS                                                                                     \
    RIG_OUTPUT "layout(local_size_x = 16, local_size_y = 4) in;\n"                                 \
               "uint t = gl_LocalInvocationIndex; float verdict = 1;\n"                            \
               "#define CLAIM(what) if (!(what)) verdict = -__LINE__;\n"

// clang-format off
static const char SUBGROUP_CLAIMS[] = RIG_VERSION
    EXTENSION("EXT_shader_explicit_arithmetic_types") EXTENSION("KHR_shader_subgroup_vote")
    EXTENSION("KHR_shader_subgroup_ballot") EXTENSION("KHR_shader_subgroup_shuffle")
    EXTENSION("KHR_shader_subgroup_shuffle_relative") EXTENSION("KHR_shader_subgroup_arithmetic")
    EXTENSION("KHR_shader_subgroup_clustered") EXTENSION("KHR_shader_subgroup_quad")
    EXTENSION("EXT_shader_subgroup_extended_types_int8")
    EXTENSION("EXT_shader_subgroup_extended_types_float16") CLAIMS
    "int of(uint lane) { return int(lane * 37 % 23) - 11; }\n"
    "void main() {\n"
    "    uint lane = gl_SubgroupInvocationID, width = gl_SubgroupSize; int mine = of(lane);\n"
    "    CLAIM(t == gl_SubgroupID * width + lane && gl_NumSubgroups * width == 64)\n"
    "    CLAIM(subgroupShuffle(dvec2(mine, lane), width - 1 - lane).x == of(width - 1 - lane))\n"
    "    CLAIM(subgroupShuffleXor(mine < 0, 5) == of(lane ^ 5) < 0)\n"
    "    int up = subgroupShuffleUp(mine, 3), down = subgroupShuffleDown(mine, 3);\n"
    "    CLAIM((lane < 3 || up == of(lane - 3)) && (lane + 3 >= width || down == of(lane + 3)))\n"
    "    CLAIM(subgroupBroadcast(mine, 7) == of(7))\n"
    "    CLAIM(subgroupQuadBroadcast(mine, 2) == of(lane / 4 * 4 + 2))\n"
    "    CLAIM(subgroupQuadSwapVertical(mine) == of(lane ^ 2))\n"
    "    CLAIM(subgroupClusteredAdd(lane, 4) == lane / 4 * 16 + 6)\n"
    "    CLAIM(subgroupBallotBitCount(gl_SubgroupLtMask) == lane)\n"
    "    CLAIM(subgroupBallotBitCount(gl_SubgroupGeMask) == width - lane)\n"
    "    CLAIM((gl_SubgroupLeMask ^ gl_SubgroupEqMask) == gl_SubgroupLtMask)\n"
    "    CLAIM((gl_SubgroupGtMask | gl_SubgroupEqMask) == gl_SubgroupGeMask)\n"
    "    if (lane % 3 != 0) {\n"
    "        int sum = 0, before = 0, least = 127, bits = 0; uint below = 0, last; uvec4 votes = uvec4(0);\n"
    "        for (uint other = 1; other < width; other += other % 3) {\n"
    "            sum += of(other); bits ^= of(other);\n"
    "            if (other < lane) { before += of(other); least = min(least, of(other)); }\n"
    "            if (of(other) < 0) { votes[other / 32] |= 1u << other % 32; last = other; }\n"
    "            below += uint(of(other) < 0 && other < lane);\n"
    "        }\n"
    "        CLAIM(subgroupElect() == (lane == 1))\n"
    "        CLAIM(subgroupBroadcastFirst(mine) == of(1))\n"
    "        CLAIM(subgroupAdd(vec2(mine, 0)).x == sum)\n"
    "        CLAIM(subgroupAdd(float16_t(mine)) == float16_t(sum))\n"
    "        CLAIM(subgroupXor(mine) == bits)\n"
    "        CLAIM(subgroupMax(uint(mine)) == uint(-1))\n"
    "        CLAIM(subgroupMul(lane < 6 ? lane : 1) == 40)\n"
    "        CLAIM(subgroupInclusiveAdd(mine) == before + mine)\n"
    "        CLAIM(subgroupExclusiveMin(int8_t(mine)) == int8_t(least))\n"
    "        CLAIM(subgroupExclusiveAnd(lane != 2) == lane < 3)\n"
    "        CLAIM(subgroupBallot(mine < 0) == votes)\n"
    "        CLAIM(subgroupInverseBallot(votes) == mine < 0)\n"
    "        CLAIM(subgroupBallotBitExtract(votes, 4) == of(4) < 0)\n"
    "        CLAIM(subgroupBallotExclusiveBitCount(votes) == below)\n"
    "        CLAIM(subgroupBallotInclusiveBitCount(votes) == below + uint(mine < 0))\n"
    "        CLAIM(subgroupBallotFindMSB(votes) == last && subgroupBallotFindLSB(votes) == 2)\n"
    "        CLAIM(subgroupAll(lane % 3 != 0) && !subgroupAll(lane != 4))\n"
    "        CLAIM(subgroupAny(lane == 4) && !subgroupAny(lane == 3))\n"
    "        CLAIM(subgroupAllEqual(vec2(width)) && !subgroupAllEqual(ivec2(1, lane)))\n"
    "    }\n"
    "    y[t] = verdict;\n"
    "}\n";

/* What lavapipe lacks. Debian 12's compiler has no names for the dot products. */
static const char NEWER_CLAIMS[] = RIG_VERSION
    EXTENSION("EXT_shader_explicit_arithmetic_types") EXTENSION("EXT_shader_atomic_float")
    EXTENSION("EXT_shader_atomic_float2") EXTENSION("EXT_shader_atomic_int64")
    EXTENSION("KHR_memory_scope_semantics") EXTENSION("EXT_null_initializer")
    EXTENSION("EXT_spirv_intrinsics") CLAIMS
    "spirv_instruction(id = 4450) int signed_dot(int a, int b, spirv_literal int format);\n"
    "spirv_instruction(id = 4452) int mixed_dot(i8vec4 a, u8vec4 b);\n"
    "spirv_instruction(id = 4454) uint held_dot(uint a, uint b, uint c, spirv_literal int format);\n"
    "shared float reals[3] = {}; shared float16_t halves[2] = {}; shared int64_t wide = {};\n"
    "shared uint flag = {}; shared float message;\n"
    "void main() {\n"
    "    atomicAdd(reals[0], 0.5); atomicMin(reals[1], 9.0 - t); atomicMax(reals[2], t - 9.0);\n"
    "    atomicAdd(halves[t % 2], 0.25hf); atomicAdd(wide, -(1l << 40));\n"
    "    if (t == 0) {\n"
    "        message = 7;\n"
    "        atomicStore(flag, 1u, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsRelease);\n"
    "    }\n"
    "    while (atomicLoad(flag, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquire) == 0) {}\n"
    "    CLAIM(message == 7)\n"
    "    barrier();\n"
    "    CLAIM(reals[0] == 32 && reals[1] == -54 && reals[2] == 54)\n"
    "    CLAIM(halves[1] == 8.0hf && wide == -(1l << 46))\n"
    "    i8vec4 bytes = i8vec4(t, -2, 3, -128);\n"
    "    CLAIM(signed_dot(pack32(bytes), pack32(bytes), 0) == t * t + 13 + 16384)\n"
    "    CLAIM(mixed_dot(bytes, u8vec4(1, 255, 0, 2)) == int(t) - 766)\n"
    "    CLAIM(held_dot(t, 2, ~9u, 0) == (t < 5 ? ~9u + 2 * t : ~0u))\n"
    "    y[t] = verdict;\n"
    "}\n";
// clang-format on

static void test_subgroup_operations(void **state) {
    (void)state;
    expect_claims_to_hold(SUBGROUP_CLAIMS);
}

static void test_newer_atomics_and_dot_products(void **state) {
    (void)state;
    expect_claims_to_hold(NEWER_CLAIMS);
}

static void test_cooperative_matrices(void **state) {
    (void)state;
    for (size_t d = 0; d < COUNT_OF(simulators); d++) {
        text module = {0};
        sample_cooperative_product((unsigned)simulators[d]->info.subgroup_size, &module);
        kernel_source source = {LANGUAGE_SPIRV, "my.spv", module.data, .size = module.length};
        rig_outcome got = simulate(simulators[d], source, NULL, 0);
        for (int i = 0; i < PRODUCT_SIDE * PRODUCT_SIDE; i++) {
            int row = i / PRODUCT_SIDE, column = i % PRODUCT_SIDE, wanted = i;
            for (int k = 0; k < PRODUCT_SIDE; k++)
                wanted += (row * PRODUCT_SIDE + k) * (column * PRODUCT_SIDE + k);
            assert_true(got.y[i] == (float)wanted);
        }
        text_free(&module);
    }
}

static void test_an_index_names_its_array_and_line(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"shared float tile[4][4];\nvoid main() {\n tile[0][int(y[0]) + 4] = 1; }\n", "tile"},
        {"layout(binding = 0) buffer B { float head[2], rest[]; };\nvoid main() {\n"
         " rest[0] = head[int(y[1]) + 2]; }\n",
         "head"},
        {"#define SUM(a, b) a + b\nvoid main() { vec2 pair = vec2(SUM(1,\n 2)); y[0] = "
         "pair[int(y[0]) + 2]; }\n",
         "pair"},
        {"void main() { float list[3];\n#line 6\n list[int(y[0]) - 1] = 1; }\n", "list"},
        {"float get(vec3 place) {\n\n return place[int(y[0]) + 3]; }\nvoid main() { get(vec3(1)); "
         "}\n",
         "place"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        text code = {0};
        text_printf(&code, RIG_HEAD "%s", CASES[i][0]);
        const hazard *found = rig_run(simulators[0], rig_source(code.data), NULL, 0).batch.found;
        assert_non_null(found);
        assert_int_equal(found->kind, HAZARD_BOUNDS);
        assert_string_equal(found->place, "my.comp:6");
        assert_non_null(strstr(found->summary, CASES[i][1]));
        text_free(&code);
    }
}

static void test_what_it_lacks_is_named(void **state) {
    (void)state;
    const char *code = RIG_VERSION EXTENSION("EXT_shader_realtime_clock") RIG_OUTPUT
        "layout(local_size_x = 1) in;\nvoid main() { y[0] = clockRealtime2x32EXT().x; }\n";
    rig_expect_error(simulators[0], rig_source(code), ERROR_UNSUPPORTED, "SPV_KHR_shader_clock");
}

static int open_devices(void **state) {
    static device_info listed[MAX_DEVICES];
    (void)state;
    tl_error err;
    size_t count = 0;
    const backend *sim = backend_find("sim", &err);
    if (!sim || !sim->enumerate(&(open_options){0}, listed, &count, &err))
        return -1;
    for (size_t d = 0; d < COUNT_OF(simulators); d++)
        simulators[d] = sim->open((int)d, &(open_options){0}, &err);
    lavapipe = rig_open(&vulkan_backend, false);
    return lavapipe && simulators[0] && simulators[1] ? 0 : -1;
}

static int close_devices(void **state) {
    (void)state;
    for (size_t d = 0; d < COUNT_OF(simulators); d++)
        rig_close((void **)&simulators[d]);
    return rig_close((void **)&lavapipe);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_samples_agree_with_lavapipe),
        cmocka_unit_test(test_integers_agree_with_lavapipe),
        cmocka_unit_test(test_reals_agree_with_lavapipe),
        cmocka_unit_test(test_subgroup_operations),
        cmocka_unit_test(test_newer_atomics_and_dot_products),
        cmocka_unit_test(test_cooperative_matrices),
        cmocka_unit_test(test_an_index_names_its_array_and_line),
        cmocka_unit_test(test_what_it_lacks_is_named),
    };
    return cmocka_run_group_tests(tests, open_devices, close_devices);
}
