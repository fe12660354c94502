/* What only Vulkan has: SPIR-V files and the validation layers. */
#include "backends/shared/glsl/compiler.h"
#include "backends/shared/glsl/spirv.h"
#include "backends/vulkan/device.h"
#include "base/file.h"
#include "base/pcg.h"
#include "base/process.h"
#include "tests/unit/support/shader_rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *self;

static const char COUNTER[] =
    RIG_VERSION RIG_OUTPUT "layout(constant_id = 3) const int STEP = 1;\n"
                           "layout(local_size_x_id = 0) in;\n"
                           "layout(binding = 0) uniform P { int n; int at; };\n"
                           "shared float tile[gl_WorkGroupSize.x * 2 + STEP];\n"
                           "void main() {\n"
                           "    tile[STEP] = 0.0;\n"
                           "    for (int i = 0; i < n; i++) tile[STEP] += float(STEP);\n"
                           "    y[at] = tile[STEP]; }\n";

static text compile(const char *code, int vulkan_minor) {
    arena pool = {0};
    glsl_lines lines = {0};
    kernel_source source = rig_source(code);
    text spirv = {0}, log = {0};
    bool from_cache = false;
    tl_error err;
    if (!glsl_source_read(&pool, &source, &lines, &err) ||
        !glsl_compile(&lines, &(glsl_target){.vulkan_minor = vulkan_minor}, &spirv, &from_cache,
                      &log, &err))
        fail_msg("%s", err.message);
    free(lines.items);
    text_free(&log);
    arena_free(&pool);
    return spirv;
}

static kernel_source binary_source(const text *spirv) {
    return (kernel_source){
        .language = LANGUAGE_SPIRV, .path = "my.spv", .text = spirv->data, .size = spirv->length};
}

static void run_every_version(device *dev) {
    for (int minor = 0; minor <= 3; minor++) {
        text spirv = compile(COUNTER, minor);
        kernel_source source = binary_source(&spirv);
        source.constants = (spec_constant[]){{3, 2}, {0, 1}};
        source.constant_count = 2;
        rig_outcome outcome = rig_run(dev, source, RIG_ARGS(RIG_INT(5), RIG_INT(1)));
        assert_true(outcome.y[1] == 10);
        assert_int_equal(outcome.info.shared_bytes, 16);
        assert_false(outcome.batch.cut_short);
        outcome = rig_run(dev, source, RIG_ARGS(RIG_INT(100000), RIG_INT(1)));
        assert_int_equal(outcome.batch.cut_short, outcome.y[1] != 200000);
        text_free(&spirv);
    }
}

static void test_modules_of_every_version(void **state) {
    run_every_version(*state);
}

static void test_bad_modules_are_refused(void **state) {
    text spirv = compile(COUNTER, 2);
    kernel_source source = binary_source(&spirv);
    source.entry = "other";
    rig_expect_error(*state, source, ERROR_BUILD, "one of main");
    source = binary_source(&spirv);
    source.size -= 4;
    rig_expect_error(*state, source, ERROR_BUILD, "ends inside a function");
    source.size -= 1;
    rig_expect_error(*state, source, ERROR_BUILD, "not a SPIR-V module");
    text_free(&spirv);
}

static void test_buffers_need_bindings(void **state) {
    static const char *const CODES[] = {
        RIG_HEAD "buffer X { float x[]; };\nvoid main() { y[0] = x[0]; }\n",
        RIG_HEAD "uniform int n;\nbuffer X { float x[]; };\nvoid main() { y[0] = x[n]; }\n"};
    for (size_t i = 0; i < COUNT_OF(CODES); i++)
        rig_expect_error(*state, rig_source(CODES[i]), ERROR_UNSUPPORTED, "binding");
}

static VkResult one_shape(VkPhysicalDevice physical, uint32_t *count, matrix_shape *shapes) {
    (void)physical;
    *shapes = (matrix_shape){.m = 8, .n = 4, .k = 16};
    *count = 1;
    return VK_SUCCESS;
}

static PFN_vkVoidFunction find_one_shape(VkInstance instance, const char *name) {
    (void)instance, (void)name;
    return (PFN_vkVoidFunction)one_shape;
}

static bool takes_matrix(vulkan_device dev, uint32_t rows, uint32_t columns, uint32_t use) {
    const uint32_t words[] = {
        [SPIRV_HEADER_WORDS] = 7 << 16 | SPIRV_OP_TYPE_COOPERATIVE_MATRIX, 0, 0, 0, 1, 2, 3};
    spirv_id ids[] = {{0},
                      {.has_value = true, .value = rows},
                      {.has_value = true, .value = columns},
                      {.has_value = true, .value = use}};
    spirv_module module = {words, words + COUNT_OF(words), .bound = COUNT_OF(ids), .ids = ids};
    tl_error err;
    const vulkan_api real = vk;
    vk.GetInstanceProcAddr = find_one_shape;
    dev.adapter.features.present[FEATURES_MATRIX] = VK_TRUE;
    bool taken = vulkan_matrices_check(&dev, &module, &err);
    vk = real;
    assert_true(taken || err.kind == ERROR_UNSUPPORTED);
    return taken;
}

static void test_matrices_need_a_listed_shape(void **state) {
    vulkan_device dev = *(vulkan_device *)*state;
    assert_true(takes_matrix(dev, 8, 16, 0) && takes_matrix(dev, 16, 4, 1) &&
                takes_matrix(dev, 8, 4, 2));
    assert_false(takes_matrix(dev, 16, 16, 0) || takes_matrix(dev, 8, 16, 1) ||
                 takes_matrix(dev, 16, 4, 2));
    dev.adapter.features.present[FEATURES_MATRIX_NV] = VK_TRUE;
    assert_true(takes_matrix(dev, 16, 16, 0));
}

static bool read_module(const void *words, size_t size) {
    arena pool = {0};
    spirv_module module;
    spirv_settings settings = {0};
    spirv_layout layout = {0};
    text patched = {0};
    tl_error err;
    bool ok = spirv_parse(&pool, words, size, NULL, &module, &err) &&
              spirv_specialize(&module, &(kernel_source){.local = {8}}, &settings,
                               layout.shader.local, &err) &&
              spirv_reflect(&module, &layout, &err);
    if (ok)
        spirv_patch(&module, &(spirv_changes){layout.uniform_block, 1, true, 2}, &patched);
    free(settings.items);
    text_free(&patched);
    arena_free(&pool);
    return ok;
}

/* A stray read shows under ASan, and a cycle as a hang. */
static void test_damaged_modules_are_read_safely(void **state) {
    (void)state;
    enum { TRIES = 5000 };
    text spirv = compile(COUNTER, 3);
    uint32_t *words = xmalloc(spirv.length);
    size_t count = spirv.length / sizeof(*words), refused = 0;
    pcg generator = pcg_seed(1, 1);
    for (int i = 0; i < TRIES; i++) {
        memcpy(words, text_string(&spirv), spirv.length);
        for (int change = 0; change < 3; change++)
            words[pcg_below(&generator, count)] ^=
                (uint32_t)pcg_below(&generator, i % 4 ? 64 : UINT32_MAX);
        refused += !read_module(words, spirv.length);
    }
    assert_in_range(refused, 1, TRIES - 1);
    free(words);
    text_free(&spirv);
}

static void test_the_cache_tells_sources_apart(void **state) {
    for (int i = 0; i < 4; i++) {
        kernel_source source = rig_source(RIG_HEAD "void main() { y[0] = VALUE; }\n");
        source.macros = &(source_macro){"VALUE", i % 2 ? "1.0" : "2.0"};
        source.macro_count = 1;
        rig_outcome outcome = rig_run(*state, source, NULL, 0);
        assert_true(outcome.y[0] == (i % 2 ? 1 : 2));
        assert_int_equal(outcome.info.from_cache, i >= 2);
    }
}

static VkResult wrapping_ticks(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count,
                               size_t size, void *ticks, VkDeviceSize stride,
                               VkQueryResultFlags flags) {
    (void)handle, (void)pool, (void)first, (void)count, (void)stride, (void)flags;
    memcpy(ticks, (uint64_t[]){(1ULL << 36) - 100, 200}, size);
    return VK_SUCCESS;
}

static void test_ticks_wrap_round_and_have_a_period(void **state) {
    vulkan_adapter *adapter = &((vulkan_device *)*state)->adapter, before = *adapter;
    const vulkan_api real = vk;
    vk.GetQueryPoolResults = wrapping_ticks;
    adapter->timestamp_bits = 36;
    adapter->limits.timestampPeriod = 52.25F;
    rig_outcome outcome = rig_run(*state, rig_source(RIG_HEAD "void main() {}\n"), NULL, 0);
    vk = real;
    *adapter = before;
    assert_true(outcome.batch.elapsed_ns == 300 * 52.25);
}

/* The host's view of staging memory that is not coherent, and the device's. */
static uint8_t cached[64], *uncached;

static VkResult flush(VkDevice handle, uint32_t count, const VkMappedMemoryRange *range) {
    (void)handle, (void)count;
    assert_true(range->offset == 0 && range->size == VK_WHOLE_SIZE); /* fits any atom size */
    memcpy(uncached, cached, sizeof(cached));
    return VK_SUCCESS;
}

static VkResult invalidate(VkDevice handle, uint32_t count, const VkMappedMemoryRange *range) {
    (void)handle, (void)count;
    assert_true(range->offset == 0 && range->size == VK_WHOLE_SIZE);
    memcpy(cached, uncached, sizeof(cached));
    return VK_SUCCESS;
}

static void test_staging_need_not_be_coherent(void **state) {
    device *dev = *state;
    vulkan_buffer *staging = ((vulkan_device *)dev)->staging, before = *staging;
    const vulkan_api real = vk;
    char got[4] = "";
    tl_error err;
    uncached = staging->mapped;
    staging->mapped = cached;
    staging->coherent = false;
    vk.FlushMappedMemoryRanges = flush;
    vk.InvalidateMappedMemoryRanges = invalidate;
    device_buffer *buffer = dev->api->allocate(dev, 16, &err);
    bool ok = buffer && dev->api->write(dev, (buffer_range){buffer, 1, 7}, "abcdef", &err) &&
              dev->api->read(dev, (buffer_range){buffer, 4, 4}, got, &err);
    vk = real;
    *staging = before;
    dev->api->release(dev, buffer);
    assert_true(ok);
    assert_string_equal(got, "def");
}

/* What the layers print while `work` runs on a sanitizing device. */
static text capture_layers(void (*work)(device *)) {
    FILE *file = tmpfile();
    assert_non_null(file);
    fflush(stdout);
    int original = dup(STDOUT_FILENO);
    dup2(fileno(file), STDOUT_FILENO);
    device *dev = rig_open(&vulkan_backend, true);
    if (dev) {
        work(dev);
        dev->api->close(dev);
    }
    fflush(stdout);
    dup2(original, STDOUT_FILENO);
    close(original);
    assert_non_null(dev);
    text output = {0};
    rewind(file);
    for (char block[256]; fgets(block, sizeof(block), file);)
        text_append(&output, block);
    fclose(file);
    return output;
}

static void test_the_layers_find_nothing_in_right_shaders(void **state) {
    (void)state;
    text output = capture_layers(run_every_version), finding = {0};
    assert_null(strstr(text_string(&output), "Validation Error"));
    assert_false(vulkan_backend.sanitizer->read(text_string(&output), &finding));
    text_free(&output);
}

static void no_barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
                       VkDependencyFlags flags, uint32_t count, const VkMemoryBarrier *barriers,
                       uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                       uint32_t image_count, const VkImageMemoryBarrier *images) {
    (void)commands, (void)from, (void)to, (void)flags, (void)count, (void)barriers;
    (void)buffer_count, (void)buffers, (void)image_count, (void)images;
}

/* The child that the layer watches: every kind of command after every other, on one buffer. */
static int run_every_pair(bool with_barriers) {
    enum { KINDS = 3, BYTES = 4 * RIG_OUTPUTS };
    device *dev = rig_open(&vulkan_backend, false);
    if (!dev)
        return EXIT_FAILURE;
    if (!with_barriers)
        vk.CmdPipelineBarrier = no_barrier;
    kernel_source source = rig_source(RIG_HEAD "layout(binding = 1) uniform P { int n; };\n"
                                               "void main() { y[n] += 1.0; }\n");
    function_info info;
    text log = {0};
    tl_error err;
    device_buffer *buffer = dev->api->allocate(dev, BYTES, &err);
    device_function *function = device_build(dev, &source, &info, &log, &err);
    const launch_arg args[] = {{ARG_BUFFER, .range = {buffer, 0, BYTES}}, RIG_INT(1)};
    const command kinds[KINDS] = {
        {COMMAND_FILL, .fill = {{buffer, 0, BYTES}, 0}},
        {COMMAND_COPY, .copy = {{buffer, 0, 8}, {buffer, 8, 8}}},
        {COMMAND_LAUNCH, .launch = {function, {1, 1, 1}, {1, 1, 1}, 0, args, COUNT_OF(args)}}};
    command steps[2 * KINDS * KINDS];
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        steps[i] = kinds[i % 2 ? i / 2 % KINDS : i / 2 / KINDS];
    batch work = {steps, COUNT_OF(steps), .first_timed = 1, .serial = 1};
    batch_result result;
    bool ok = buffer && function;
    for (int round = 0; ok && round < 2; round++)
        ok = dev->api->run(dev, &work, &result, &err);
    float y[RIG_OUTPUTS];
    ok = ok && dev->api->read(dev, args[0].range, y, &err) &&
         dev->api->write(dev, args[0].range, y, &err);
    dev->api->unload(dev, function);
    dev->api->release(dev, buffer);
    dev->api->close(dev);
    text_free(&log);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool layer_objects(const char *barriers, text *output) {
    const char *argv[] = {
        "env",
        "ASAN_OPTIONS=detect_leaks=0", /* the layer has leaks of its own */
        "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation",
        "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
        self,
        barriers,
        NULL};
    tl_error err;
    int status = 0;
    text_clear(output);
    if (!process_run(argv, 300, output, &status, &err) || status)
        fail_msg("%s", text_string(output));
    return strstr(text_string(output), "Validation Error") != NULL;
}

static void test_batches_are_synchronized(void **state) {
    (void)state;
    text output = {0};
    if (layer_objects("barriers", &output))
        fail_msg("%s", text_string(&output));
    assert_true(layer_objects("none", &output));
    assert_non_null(strstr(text_string(&output), "SYNC-HAZARD"));
    text_free(&output);
}

static void write_past_the_end(device *dev) {
    rig_run(dev, rig_source(COUNTER), RIG_ARGS(RIG_INT(1), RIG_INT(RIG_OUTPUTS)));
    rig_expect_error(dev, rig_source(RIG_HEAD "void main() { y[0] = ; }"), ERROR_BUILD,
                     "my.comp:4: error");
}

static void test_the_layers_find_a_stray_write(void **state) {
    (void)state;
    text output = capture_layers(write_past_the_end), finding = {0};
    assert_true(vulkan_backend.sanitizer->read(text_string(&output), &finding));
    assert_non_null(strstr(text_string(&finding), "outside a buffer's range: byte 259 of 256\n"));
    assert_non_null(strstr(text_string(&finding), "at my.comp:10\nin invocation (0, 0, 0)\n"));
    text_free(&output);
    text_free(&finding);
}

static void test_newer_layers_are_understood(void **state) {
    (void)state;
    text finding = {0};
    assert_true(vulkan_backend.sanitizer->read(
        "vkCmdDispatch(): (set = 0, binding = 0, index 0)  access out of bounds. The descriptor "
        "buffer (VkBuffer 0x22) size is 512 bytes, 256 bytes were bound, and the highest out of "
        "bounds access was at [259] bytes\n"
        "Stage = Compute.  Global invocation ID (x, y, z) = (1, 0, 0)\n"
        "Shader validation error occurred at my.comp:5\n"
        "Objects: 3\n",
        &finding));
    assert_string_equal(text_string(&finding), "access outside a buffer's range: byte 259 of 256\n"
                                               "at my.comp:5\nin invocation (1, 0, 0)\n");
    text_free(&finding);
}

int main(int argc, char **argv) {
    self = argv[0];
    if (argc > 1)
        return run_every_pair(string_equal(argv[1], "barriers"));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_modules_of_every_version),
        cmocka_unit_test(test_bad_modules_are_refused),
        cmocka_unit_test(test_buffers_need_bindings),
        cmocka_unit_test(test_matrices_need_a_listed_shape),
        cmocka_unit_test(test_damaged_modules_are_read_safely),
        cmocka_unit_test(test_the_cache_tells_sources_apart),
        cmocka_unit_test(test_ticks_wrap_round_and_have_a_period),
        cmocka_unit_test(test_staging_need_not_be_coherent),
        cmocka_unit_test(test_batches_are_synchronized),
        cmocka_unit_test(test_the_layers_find_nothing_in_right_shaders),
        cmocka_unit_test(test_the_layers_find_a_stray_write),
        cmocka_unit_test(test_newer_layers_are_understood),
    };
    arena pool = {0};
    tl_error err;
    const char *cache = folder_create_temporary(&pool, &err);
    if (!cache || setenv("TLBENCH_CACHE", cache, 1) != 0)
        return EXIT_FAILURE;
    int failures = cmocka_run_group_tests(tests, rig_open_vulkan, rig_close);
    folder_remove(cache);
    arena_free(&pool);
    return failures;
}
