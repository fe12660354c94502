/* The same GLSL, in Vulkan's style or OpenGL's, on both backends and on the simulator. */
#include "backends/opengl/device.h"
#include "base/file.h"
#include "tests/unit/support/shader_rig.h"

#include <string.h>

#define EXPECT_OUTPUTS(outcome, ...)                                                               \
    expect_outputs(&(outcome), (float[]){__VA_ARGS__}, COUNT_OF(((float[]){__VA_ARGS__})))

static void expect_outputs(const rig_outcome *outcome, const float *expected, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (outcome->y[i] != expected[i])
            fail_msg("y[%zu] is %g, not %g", i, outcome->y[i], expected[i]);
}

/* The simulator takes GLSL as Vulkan does. */
static bool is_vulkan(const device *dev) {
    return dev->api != &opengl_backend;
}

static void test_push_constants_are_flattened(void **state) {
    const char *code =
        "/* A licence. */\n// #version 100\n" RIG_HEAD "struct Pair { int a; float b; };\n"
        "layout(push_constant, std430) uniform P {\n"
        "    uint unused; vec2 v; float list[2]; Pair pair; bool on; double d; mat2 m;\n"
        "} p;\n"
        "void main() {\n"
        "    y[0] = p.v.y; y[1] = p.list[1]; y[2] = float(p.pair.a); y[3] = p.pair.b;\n"
        "    y[4] = float(p.on); y[5] = float(p.d); y[6] = p.m[1][0];\n"
        "}\n";
    rig_outcome outcome =
        rig_run(*state, rig_source(code),
                RIG_ARGS(RIG_INT(1), RIG_REAL(2), RIG_REAL(3), RIG_REAL(4), RIG_REAL(5),
                         RIG_INT(-6), RIG_REAL(7), RIG_INT(1), {.kind = ARG_F64, .f64 = 9},
                         RIG_REAL(10), RIG_REAL(11), RIG_REAL(12), RIG_REAL(13)));
    EXPECT_OUTPUTS(outcome, 3, 5, -6, 7, 1, 9, 12);
    assert_int_equal(outcome.info.param_count, 14);
    assert_int_equal(outcome.info.params[1].kind, PARAM_INTEGER);
    assert_int_equal(outcome.info.params[2].kind, PARAM_REAL);
    assert_int_equal(outcome.info.params[8].kind, PARAM_INTEGER);
    assert_int_equal(outcome.info.params[9].size, 8);
}

static void test_uniform_block_beside_binding_zero(void **state) {
    const char *code = RIG_HEAD "layout(std140, binding = 0) uniform P { int n; float list[2]; };\n"
                                "void main() { y[0] = float(n); y[1] = list[1]; }\n";
    rig_outcome outcome =
        rig_run(*state, rig_source(code), RIG_ARGS(RIG_INT(4), RIG_REAL(5), RIG_REAL(6)));
    EXPECT_OUTPUTS(outcome, 4, 6);
}

static void test_unused_plain_uniforms_keep_their_place(void **state) {
    const char *code = RIG_HEAD "#define COUNT (1 + 2)\n"
                                "uniform int unused;\n"
                                "#if COUNT > 5\nuniform int absent;\n#endif\n"
                                "uniform uint n, idle;\n"
                                "uniform ivec2 spare;\n"
                                "uniform float list[COUNT];\n"
                                "uniform vec2 v;\n"
                                "void main() { y[0] = float(n); y[1] = list[1]; y[2] = v.y; }\n";
    rig_outcome outcome =
        rig_run(*state, rig_source(code),
                RIG_ARGS(RIG_INT(1), RIG_INT(2), RIG_INT(3), RIG_INT(4), RIG_INT(5), RIG_REAL(6),
                         RIG_REAL(7), RIG_REAL(8), RIG_REAL(9), RIG_REAL(10)));
    EXPECT_OUTPUTS(outcome, 2, 7, 10);
    assert_int_equal(outcome.info.param_count, 11);
}

static void test_locations_order_plain_uniforms(void **state) {
    const char *code = RIG_HEAD "layout(location = 7) uniform float last;\n"
                                "layout(location = 2) uniform int unused;\n"
                                "layout(location = 0) uniform int first;\n"
                                "void main() { y[0] = float(first); y[1] = last; }\n";
    rig_outcome outcome =
        rig_run(*state, rig_source(code), RIG_ARGS(RIG_INT(1), RIG_INT(2), RIG_REAL(3)));
    EXPECT_OUTPUTS(outcome, 1, 3);
}

static void test_scalars_that_are_never_read(void **state) {
    const char *code = RIG_HEAD "layout(push_constant) uniform P { int n; };\n"
                                "void main() { y[0] = 1.0; }\n";
    rig_outcome outcome = rig_run(*state, rig_source(code), RIG_ARGS(RIG_INT(1)));
    EXPECT_OUTPUTS(outcome, 1);
    assert_true(outcome.info.param_count == 2 || outcome.info.param_count == -1);
}

static void test_bindings(void **state) {
    const char *code =
        RIG_HEAD "layout(push_constant) uniform P { int n; };\n"
                 "layout(set = 0, binding = 2) buffer A { ivec4 a[]; };\n"
                 "layout(binding = 3, set = 0) buffer B { float b[]; };\n"
                 "layout(binding = 3) buffer C { uint c[]; };\n"
                 "layout(binding = 5) buffer Unused { float u[]; };\n"
                 "void main() {\n"
                 "    y[1] = 1.0; if (n > 0) y[0] = float(a[0].x) + b[0] + float(c[1]);\n"
                 "}\n";
    const launch_arg none = {.kind = ARG_NULL};
    rig_outcome outcome = rig_run(*state, rig_source(code), RIG_ARGS(none, RIG_INT(0), none, none));
    EXPECT_OUTPUTS(outcome, 0, 1);
    const function_param *params = outcome.info.params;
    assert_int_equal(outcome.info.binding_count, 4);
    assert_true(params[0].has_element && params[0].element == DTYPE_F32);
    assert_int_equal(params[1].kind, PARAM_OPAQUE);
    assert_true(params[2].has_element && params[2].element == DTYPE_I32);
    assert_true(params[3].kind == PARAM_BUFFER && !params[3].has_element);
}

static const char SPECIALIZED[] =
    "#version 460\n" RIG_OUTPUT "#extension GL_EXT_control_flow_attributes : require\n"
    "layout(constant_id = 0) const uint SIZE = 4;\n"
    "layout(constant_id = 1) const float SCALE = 1.0;\n"
    "layout(constant_id = 2) const bool ON = false;\n"
    "layout(constant_id = 3) const int UNUSED = 3;\n"
    "layout(constant_id = 4) const int ROOM = 1;\n"
    "layout(local_size_x_id = 0, local_size_y_id = 9, local_size_z = 1) in;\n"
    "shared float tile[gl_WorkGroupSize.x * ROOM + 1];\n"
    "void main() {\n"
    "    uint lane = gl_LocalInvocationID.x; tile[lane] = SCALE; barrier();\n"
    "    float sum = 0.0;\n"
    "    [[unroll]] for (uint i = 0; i < SIZE; i++) sum += tile[i];\n"
    "    y[0] = sum; y[1] = float(ON); y[2] = float(gl_WorkGroupSize.y);\n"
    "}\n";

static void test_specialization(void **state) {
    kernel_source source = rig_source(SPECIALIZED);
    rig_outcome outcome = rig_run(*state, source, NULL, 0);
    EXPECT_OUTPUTS(outcome, 4, 0, 1);

    memcpy(source.local, (uint32_t[]){16, 2, 1}, sizeof(source.local));
    outcome = rig_run(*state, source, NULL, 0);
    EXPECT_OUTPUTS(outcome, 16, 0, 2);

    source.constants = (spec_constant[]){{0, 8}, {1, 0.5}, {2, 1}, {3, -1}};
    source.constant_count = 4;
    outcome = rig_run(*state, source, NULL, 0);
    EXPECT_OUTPUTS(outcome, 4, 1, 2);
    assert_memory_equal(outcome.info.local, ((uint32_t[]){8, 2, 1}), sizeof(source.local));
}

static void expect_constant_error(device *dev, spec_constant constant, error_kind kind,
                                  const char *words) {
    kernel_source source = rig_source(SPECIALIZED);
    source.constants = &constant;
    source.constant_count = 1;
    rig_expect_error(dev, source, kind, words);
}

static void test_bad_specialization(void **state) {
    expect_constant_error(*state, (spec_constant){7, 1}, ERROR_BUILD, "constant 7");
    expect_constant_error(*state, (spec_constant){0, 1.5}, ERROR_BUILD, "1.5");
    expect_constant_error(*state, (spec_constant){4, 65536}, ERROR_UNSUPPORTED, "shared memory");
    expect_constant_error(*state, (spec_constant){0, 4096}, ERROR_UNSUPPORTED, "");
}

static void write_file(arena *pool, const char *folder, const char *name, const char *contents) {
    tl_error err;
    const char *path = path_join(pool, folder, name);
    assert_true(folder_create(path_folder(pool, path), 0700, &err));
    assert_true(file_write_atomic(path, contents, strlen(contents), 0600, &err));
}

static void test_includes_and_macros(void **state) {
    arena pool = {0};
    tl_error err;
    const char *folder = folder_create_temporary(&pool, &err);
    write_file(&pool, folder, "lib/a.glsl",
               "#pragma once\n#include \"b.glsl\"\nconst float A = B;");
    write_file(&pool, folder, "lib/b.glsl",
               "#include \"../lib/a.glsl\"\r\n#define B \\\r\n 2.0\r\n");
    write_file(&pool, folder, "bad.glsl", "\n\nfloat broken = nothing;\n");
    kernel_source source = rig_source(RIG_HEAD "#include \"lib/a.glsl\"\n#include <a.glsl>\n"
                                               "#if 0\n#include \"absent.glsl\"\n#endif\n"
                                               "#ifdef BAD\n#include \"bad.glsl\"\n#endif\n"
                                               "void main() { y[0] = A; y[1] = M; y[2] = D; }\n");
    source.path = path_join(&pool, folder, "my.comp");
    source.include_folders = (const char *[]){path_join(&pool, folder, "lib")};
    source.include_count = 1;
    source.macros = (source_macro[]){{"M", "3.0"}};
    source.macro_count = 1;
    source.options = (const char *[]){"-O", "-DD=4.0", "-D", "BAD"};
    source.option_count = 2;
    rig_outcome outcome = rig_run(*state, source, NULL, 0);
    EXPECT_OUTPUTS(outcome, 2, 3, 4);
    source.option_count = 4;
    rig_expect_error(*state, source, ERROR_BUILD, "/bad.glsl:3: error");
    folder_remove(folder);
    arena_free(&pool);
}

static void test_errors_name_the_line(void **state) {
    static const char *const BROKEN[] = {
        RIG_HEAD "/* a\n b */ void main() {\n y[0] = ; }\n",
        RIG_HEAD "uniform int n;\nvoid main() {\n y[0] = missing; }\n",
        RIG_HEAD "layout(push_constant) uniform P { int n; };\nvoid main() {\n y[0] = ; }\n",
        RIG_HEAD "#extension GL_KHR_shader_subgroup_basic : require\nvoid main() {\n y[0] = ; }\n",
        RIG_HEAD "\n\n#include \"absent.glsl\"\nvoid main() {}\n",
        RIG_HEAD "\n\n#line 5\nvoid main() {\n y[0] = ; }\n",
    };
    for (size_t i = 0; i < COUNT_OF(BROKEN); i++)
        rig_expect_error(*state, rig_source(BROKEN[i]), ERROR_BUILD, "my.comp:6: ");
    rig_expect_error(*state, rig_source(RIG_HEAD), ERROR_BUILD, "");
}

static void test_each_backend_takes_its_branch(void **state) {
    const char *code = RIG_HEAD "#ifdef VULKAN\nlayout(push_constant) uniform P { int n; };\n"
                                "#else\nlayout(std140, binding = 0) uniform P { int m; int n; };\n"
                                "#endif\nvoid main() { y[0] = float(n); }\n";
    rig_outcome outcome = rig_run(*state, rig_source(code), RIG_ARGS(RIG_INT(1), RIG_INT(2)));
    EXPECT_OUTPUTS(outcome, is_vulkan(*state) ? 1 : 2);
}

static void test_subgroups(void **state) {
    device *dev = *state;
    kernel_source source =
        rig_source(RIG_VERSION "#extension GL_KHR_shader_subgroup_arithmetic : enable\n" RIG_OUTPUT
                               "layout(local_size_x = 64) in;\n"
                               "void main() { y[0] = subgroupAdd(1.0); }\n");
    if (!dev->info.has_subgroup_ops) {
        rig_expect_error(dev, source, ERROR_UNSUPPORTED, "GL_KHR_shader_subgroup_arithmetic");
        return;
    }
    rig_outcome outcome = rig_run(dev, source, NULL, 0);
    EXPECT_OUTPUTS(outcome, (float)dev->info.subgroup_size);
}

static void test_what_cannot_run_is_unsupported(void **state) {
    static const char *const CASES[][2] = {
        {RIG_VERSION "#extension GL_XYZ_future : require\nvoid main() {}\n", "GL_XYZ_future"},
        {RIG_HEAD "shared float big[1 << 20];\n"
                  "void main() { big[int(y[0])] = 1.0; y[1] = big[int(y[2])]; }\n",
         "shared memory"},
        {RIG_HEAD "layout(set = 1, binding = 0) buffer X { float x[]; };\n"
                  "void main() { y[0] = x[0]; }\n",
         "set 1"},
        {RIG_HEAD "layout(binding = 1, r32f) uniform image2D picture;\n"
                  "void main() { y[0] = imageLoad(picture, ivec2(0)).x; }\n",
         "picture"},
        {RIG_VERSION "layout(local_size_x = 512, local_size_y = 512) in;\nvoid main() {}\n", ""},
        {RIG_VERSION "#extension GL_NV_shader_sm_builtins : require\n" RIG_OUTPUT
                     "layout(local_size_x = 1) in;\nvoid main() { y[0] = float(gl_SMIDNV); }\n",
         "lacks"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        rig_expect_error(*state, rig_source(CASES[i][0]), ERROR_UNSUPPORTED, CASES[i][1]);
}

static void narrow_counter(GLenum target, GLenum name, GLint *bits) {
    *bits = target == GL_TIMESTAMP && name == GL_QUERY_COUNTER_BITS ? 36 : 0;
}

static void wrapping_time(GLuint query, GLenum name, GLuint64 *time) {
    (void)query, (void)name;
    static unsigned calls;
    *time = calls++ % 2 ? 200 : (1ULL << 36) - 100;
}

static void test_the_clock_may_wrap_round(void **state) {
    (void)state;
    const opengl_api real = gl;
    gl.GetQueryiv = narrow_counter;
    device *dev = rig_open(&opengl_backend, false);
    assert_non_null(dev);
    gl.GetQueryObjectui64v = wrapping_time;
    rig_outcome outcome = rig_run(dev, rig_source(RIG_HEAD "void main() {}\n"), NULL, 0);
    gl = real;
    dev->api->close(dev);
    assert_true(outcome.batch.elapsed_ns == 300);
}

static PFNGLBINDBUFFERRANGEPROC real_bind;
static GLsizeiptr largest_binding;

static void watch_bind(GLenum target, GLuint index, GLuint name, GLintptr offset, GLsizeiptr size) {
    largest_binding = MAX(largest_binding, size);
    real_bind(target, index, name, offset, size);
}

/* The shader that fills and copies on a card, which llvmpipe otherwise goes without. */
static void test_moves_are_exact_and_fit_a_block(void **state) {
    (void)state;
    enum { BLOCK = 1024, BYTES = 5000 };
    static uint8_t sent[BYTES], got[BYTES];
    tl_error err;
    device *dev = rig_open(&opengl_backend, false);
    assert_non_null(dev);
    dev->info.on_cpu = false;
    dev->info.max_range = BLOCK;
    assert_true(opengl_service_shaders_create((opengl_device *)dev, &err));
    device_buffer *buffer = dev->api->allocate(dev, BYTES, &err);
    assert_non_null(buffer);
    for (int i = 0; i < BYTES; i++)
        sent[i] = (uint8_t)(i % 251);
    command fill = {COMMAND_FILL, .fill = {{buffer, 0, BYTES}, UINT32_MAX}};
    batch_result result;
    real_bind = gl.BindBufferRange;
    gl.BindBufferRange = watch_bind;
    bool ok = dev->api->run(dev, &(batch){&fill, .count = 1}, &result, &err) &&
              dev->api->write(dev, (buffer_range){buffer, 7, 4002}, sent, &err) &&
              dev->api->read(dev, (buffer_range){buffer, 2, BYTES - 2}, got + 2, &err);
    gl.BindBufferRange = real_bind;
    dev->api->release(dev, buffer);
    dev->api->close(dev);
    assert_true(ok);
    assert_in_range(largest_binding, 1, BLOCK);
    for (int i = 2; i < BYTES; i++)
        assert_int_equal(got[i], i >= 7 && i < 4009 ? sent[i - 7] : 0xFF);
}

int main(void) {
    const struct CMUnitTest opengl_only[] = {
        cmocka_unit_test(test_the_clock_may_wrap_round),
        cmocka_unit_test(test_moves_are_exact_and_fit_a_block),
    };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_push_constants_are_flattened),
        cmocka_unit_test(test_uniform_block_beside_binding_zero),
        cmocka_unit_test(test_unused_plain_uniforms_keep_their_place),
        cmocka_unit_test(test_locations_order_plain_uniforms),
        cmocka_unit_test(test_scalars_that_are_never_read),
        cmocka_unit_test(test_bindings),
        cmocka_unit_test(test_specialization),
        cmocka_unit_test(test_bad_specialization),
        cmocka_unit_test(test_includes_and_macros),
        cmocka_unit_test(test_errors_name_the_line),
        cmocka_unit_test(test_each_backend_takes_its_branch),
        cmocka_unit_test(test_subgroups),
        cmocka_unit_test(test_what_cannot_run_is_unsupported),
    };
    return cmocka_run_group_tests_name("vulkan", tests, rig_open_vulkan, rig_close) +
           cmocka_run_group_tests_name("opengl", tests, rig_open_opengl, rig_close) +
           cmocka_run_group_tests_name("sim", tests, rig_open_simulator, rig_close) +
           cmocka_run_group_tests(opengl_only, rig_open_opengl, rig_close);
}
