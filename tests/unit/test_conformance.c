/* What backends/backend.h promises, on every device of every backend. Without arguments it runs
 * itself once for each backend, as `test_conformance BACKEND`, which in turn runs
 * `test_conformance BACKEND INDEX` for each device. */
#include "base/clock.h"
#include "base/process.h"
#include "tests/unit/support/building.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 1 << 14, BYTES = 4 * WORDS, UNTOUCHED = 0x5a5a5a5a };

static const open_options OPTIONS = {.timed = true};

static const backend *api;
static int device_index;
static device_info listed;
static device *dev;

/* Fresh for each test. Both buffers start UNTOUCHED. */
static buffer_range first, second;
static ARRAY(device_function *) functions;
static function_info info;
static text build_log;
static tl_error err;
static union {
    uint32_t u32[WORDS];
    int32_t i32[WORDS];
    float f32[WORDS];
    double f64[WORDS / 2];
    uint8_t u8[BYTES];
} host;

static void expect(bool ok) {
    if (!ok)
        fail_msg("%s\n%s", err.message, text_string(&build_log));
}

static buffer_range part(buffer_range whole, size_t offset, size_t bytes) {
    return (buffer_range){whole.buffer, offset, bytes};
}

static void upload(buffer_range to) {
    expect(api->write(dev, to, &host, &err));
}

static void download(buffer_range from) {
    memset(&host, 0, sizeof(host));
    expect(api->read(dev, from, &host, &err));
}

static batch_result run_batch(batch work) {
    batch_result result;
    expect(api->run(dev, &work, &result, &err));
    assert_false(result.cut_short);
    return result;
}

static void run_one(command step) {
    run_batch((batch){&step, .count = 1});
}

static kernel_source portable(const char *code, uint32_t x, uint32_t y, uint32_t z) {
    if (!(dev->info.languages & LANGUAGE_BIT(LANGUAGE_PORTABLE)))
        skip();
    kernel_source source = test_source("some folder/mine.tl", code, NULL);
    memcpy(source.local, (uint32_t[]){x, y, z}, sizeof(source.local));
    digest_add(&source.key, source.local, sizeof(source.local));
    return source;
}

static device_function *try_build(kernel_source source) {
    text_clear(&build_log);
    device_function *function = device_build(dev, &source, &info, &build_log, &err);
    ARRAY_PUSH(&functions, function);
    return function;
}

static device_function *build(const char *code, uint32_t threads) {
    device_function *function = try_build(portable(code, threads, 1, 1));
    expect(function);
    return function;
}

#define BUFFER(where)                                                                              \
    { ARG_BUFFER, .range = (where) }
#define INT(value)                                                                                 \
    { ARG_I32, .i32 = (value) }
#define ARGS(...) (launch_arg[]){__VA_ARGS__}, COUNT_OF(((launch_arg[]){__VA_ARGS__}))

static command launch_of(device_function *function, uint64_t groups, uint32_t threads,
                         const launch_arg *args, size_t count) {
    return (command){COMMAND_LAUNCH,
                     .launch = {function, {groups, 1, 1}, {threads, 1, 1}, 0, args, count}};
}

static const char STEP[] = "kernel void step_all(inout uint x[], int add) {\n"
                           "    int i = global_id(0);\n"
                           "    store(x, i, load(x, i) * 3u + uint(add));\n"
                           "}\n";

static void describes_itself(void **state) {
    (void)state;
    const device_info *is = &dev->info;
    assert_ptr_equal(dev->api, api);
    assert_string_equal(is->backend, api->name);
    assert_int_equal(is->index, device_index);
    assert_string_equal(is->name, listed.name);
    assert_true(*is->name && *is->driver && *is->compiler);
    assert_true(is->languages && !(is->languages & ~api->languages));
    assert_true(is->compute_units >= 1 && is->max_local >= 1);
    assert_true(is->max_range >= BYTES && is->max_range <= is->max_buffer && is->memory > 0);
    assert_in_range(is->offset_align, 1, 4096);
    assert_int_equal(is->offset_align & (is->offset_align - 1), 0);
    assert_true(!is->has_subgroup_ops || is->subgroup_size > 0);
    for (int axis = 0; axis < 3; axis++)
        assert_true(is->max_local_size[axis] >= 1 && is->max_groups[axis] >= 1);
}

static void destructors_accept_null(void **state) {
    (void)state;
    api->release(dev, NULL);
    api->unload(dev, NULL);
    api->close(NULL);
    download(first);
    assert_int_equal(host.u32[0], UNTOUCHED);
}

static void transfers_at_any_offset(void **state) {
    (void)state;
    for (int i = 0; i < BYTES; i++)
        host.u8[i] = (uint8_t)(i * 7 + 1);
    upload(part(first, 3, 1001));
    download(part(first, 1, 1010));
    for (int i = 0; i < 1020; i++)
        assert_int_equal(host.u8[i], i >= 1010            ? 0
                                     : i < 2 || i >= 1003 ? 0x5a
                                                          : (uint8_t)((i - 2) * 7 + 1));
}

/* Large enough to pass through a backend's staging memory in several pieces. */
static void transfers_large_buffers(void **state) {
    (void)state;
    const size_t count = (MIN(70 << 20, (size_t)dev->info.max_buffer / 2) + 1236) / 4;
    uint32_t *words = xmalloc(4 * count);
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)i * 2654435761U;
    buffer_range all = {api->allocate(dev, 4 * count + 12, &err), 12, 4 * count};
    expect(all.buffer && api->write(dev, all, words, &err));
    memset(words, 0, 4 * count);
    expect(api->read(dev, all, words, &err));
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++)
        wrong += words[i] != (uint32_t)i * 2654435761U;
    free(words);
    api->release(dev, all.buffer);
    assert_int_equal(wrong, 0);
}

static void too_much_memory_is_unsupported(void **state) {
    (void)state;
    assert_null(api->allocate(dev, (size_t)1 << 50, &err));
    assert_true(err.kind == ERROR_UNSUPPORTED || (dev->info.on_cpu && err.kind == ERROR_NO_MEMORY));
    download(first);
    assert_int_equal(host.u32[WORDS - 1], UNTOUCHED);
}

static void fills_only_its_range(void **state) {
    (void)state;
    run_one((command){COMMAND_FILL, .fill = {part(first, 12, 4 * 1001), 0x7fc01234}});
    download(first);
    for (int i = 0; i < WORDS; i++)
        assert_int_equal(host.u32[i], i >= 3 && i < 1004 ? 0x7fc01234 : UNTOUCHED);
}

static void copies_at_any_alignment(void **state) {
    (void)state;
    for (int i = 0; i < BYTES; i++)
        host.u8[i] = (uint8_t)(i % 251);
    upload(first);
    const command steps[] = {
        {COMMAND_COPY, .copy = {part(second, 5, 999), part(first, 2, 999)}},
        {COMMAND_COPY, .copy = {part(second, 2001, 7), part(second, 6, 7)}},
    };
    run_batch((batch){steps, .count = COUNT_OF(steps)});
    download(second);
    for (int i = 0; i < BYTES; i++)
        assert_int_equal(host.u8[i], i >= 5 && i < 1004      ? (i - 3) % 251
                                     : i >= 2001 && i < 2008 ? i - 1998
                                                             : 0x5a);
}

static void commands_see_earlier_writes(void **state) {
    (void)state;
    enum { ROUNDS = 100 };
    device_function *function = build(STEP, 64);
    launch_arg args[ROUNDS][2];
    command steps[1 + 2 * ROUNDS] = {{COMMAND_FILL, .fill = {first, 1}}};
    uint32_t expected = 1;
    for (int i = 0; i < ROUNDS; i++) {
        buffer_range from = i % 2 ? second : first, to = i % 2 ? first : second;
        args[i][0] = (launch_arg)BUFFER(from);
        args[i][1] = (launch_arg)INT(i);
        steps[1 + 2 * i] = launch_of(function, WORDS / 64, 64, args[i], 2);
        steps[2 + 2 * i] = (command){COMMAND_COPY, .copy = {to, from}};
        expected = 3 * expected + (uint32_t)i;
    }
    for (int hold = 0; hold < 2; hold++) {
        batch_result result = run_batch((batch){steps, COUNT_OF(steps), 1, .hold = hold});
        assert_true(hold || !result.held);
        download(first);
        for (int i = 0; i < WORDS; i++)
            assert_int_equal(host.u32[i], expected);
    }
}

/* More ranges of one buffer in one batch than a backend is likely to keep views of. */
static void arguments_start_at_their_offset(void **state) {
    (void)state;
    enum { RANGES = 250 };
    device_function *function = build(STEP, 1);
    size_t stride = (size_t)MAX(dev->info.offset_align, 8);
    buffer_range all = {api->allocate(dev, RANGES * stride, &err), 0, RANGES * stride};
    expect(all.buffer);
    launch_arg args[RANGES][2];
    command steps[1 + RANGES] = {{COMMAND_FILL, .fill = {all, 1}}};
    for (int i = 0; i < RANGES; i++) {
        args[i][0] = (launch_arg)BUFFER(part(all, i * stride, 4));
        args[i][1] = (launch_arg)INT(i);
        steps[1 + i] = launch_of(function, 1, 1, args[i], 2);
    }
    run_batch((batch){steps, .count = COUNT_OF(steps), .hold = true});
    for (int i = 0; i < RANGES; i++) {
        download(part(all, i * stride, 8));
        assert_int_equal(host.u32[0], 3 + i);
        assert_int_equal(host.u32[1], 1);
    }
    api->release(dev, all.buffer);
}

static void passes_scalars_between_buffers(void **state) {
    (void)state;
    device_function *function =
        build("kernel void f(int a, out uint x[], float b, out float y[], uint c) {\n"
              "    store(x, 0, uint(a)); store(x, 1, c); store(y, 0, b);\n"
              "}\n",
              1);
    assert_string_equal(info.entry, "f");
    assert_int_equal(info.param_count, 5);
    run_one(launch_of(
        function, 1, 1,
        ARGS(INT(-7), BUFFER(first), {ARG_F32, .f32 = 0.3F}, BUFFER(second), INT(INT32_MIN))));
    download(first);
    assert_int_equal(host.i32[0], -7);
    assert_int_equal(host.u32[1], 0x80000000U);
    download(second);
    assert_true(host.f32[0] == 0.3F);
}

static void passes_doubles(void **state) {
    (void)state;
    if (!dev->info.has_f64)
        skip();
    device_function *function =
        build("kernel void f(out double x[], int i, double value) { store(x, i, value); }", 1);
    run_one(launch_of(function, 1, 1, ARGS(BUFFER(first), INT(3), {ARG_F64, .f64 = 0.1})));
    download(first);
    assert_true(host.f64[3] == 0.1);
}

/* The dialect has no 64-bit integers and no null pointers, so this one is in the device's own C. */
static void passes_wide_integers_and_null(void **state) {
    (void)state;
    static const char CODE[] = "#ifdef __OPENCL_VERSION__\n"
                               "kernel void f(global long *x, int a, long b, global int *none)\n"
                               "#else\n"
                               "__global__ void f(long *x, int a, long b, int *none)\n"
                               "#endif\n"
                               "{ x[0] = b + a; x[1] = none == 0; }\n";
    unsigned languages = dev->info.languages;
    if (!(languages & (LANGUAGE_BIT(LANGUAGE_OPENCL) | LANGUAGE_BIT(LANGUAGE_HIP))))
        skip();
    device_function *function = try_build(
        test_source(languages & LANGUAGE_BIT(LANGUAGE_HIP) ? "f.hip" : "f.cl", CODE, NULL));
    expect(function);
    run_one(launch_of(
        function, 1, 1,
        ARGS(BUFFER(first), INT(-1), {ARG_I64, .i64 = 0x500000008}, {ARG_NULL, .i64 = 0})));
    download(first);
    assert_memory_equal(host.u32, ((uint32_t[]){7, 5, 1, 0}), 16);
}

static void runs_three_dimensional_grids(void **state) {
    (void)state;
    device_function *function = try_build(
        portable("kernel void f(out int x[]) {\n"
                 "    int i = (global_id(2) * global_size(1) + global_id(1)) * global_size(0) + "
                 "global_id(0);\n"
                 "    store(x, i, group_id(0) + 10 * group_id(1) + 100 * group_id(2) +\n"
                 "                1000 * (local_id(0) + 10 * local_id(1) + 100 * local_id(2)));\n"
                 "}\n",
                 4, 3, 2));
    expect(function);
    run_one((command){COMMAND_LAUNCH,
                      .launch = {function, {5, 2, 7}, {4, 3, 2}, 0, ARGS(BUFFER(first))}});
    download(first);
    for (int i = 0; i < 20 * 6 * 14; i++) {
        int x = i % 20, y = i / 20 % 6, z = i / 120;
        assert_int_equal(host.i32[i], x / 4 + 10 * (y / 3) + 100 * (z / 2) +
                                          1000 * (x % 4 + 10 * (y % 3) + 100 * (z % 2)));
    }
    assert_int_equal(host.u32[20 * 6 * 14], UNTOUCHED);
}

static void groups_share_memory(void **state) {
    (void)state;
    device_function *function = build(
        "kernel void f(out int x[]) {\n"
        "    shared int tile[4096];\n"
        "    for (int i = local_id(0); i < 4096; i += 128) tile[i] = i + 10000 * group_id(0);\n"
        "    barrier();\n"
        "    store(x, global_id(0), tile[4095 - 31 * local_id(0)]);\n"
        "}\n",
        128);
    run_one(launch_of(function, 9, 128, ARGS(BUFFER(first))));
    download(first);
    for (int i = 0; i < 9 * 128; i++)
        assert_int_equal(host.i32[i], 4095 - 31 * (i % 128) + 10000 * (i / 128));
}

/* No speed is asserted: only that the device's time is real and lies inside the host's. */
static void assert_timed(command step) {
    const command steps[] = {step, step, step, step};
    for (int hold = 0; hold < 2; hold++) {
        double start = clock_ns();
        batch_result result = run_batch((batch){steps, COUNT_OF(steps), 1, .hold = hold});
        assert_true(result.elapsed_ns > 0);
        assert_true(result.elapsed_ns < 1.1 * (clock_ns() - start));
    }
}

static void the_clock_advances_over_fills(void **state) {
    (void)state;
    assert_timed((command){COMMAND_FILL, .fill = {first, 1}});
}

static void the_clock_advances_over_launches(void **state) {
    (void)state;
    assert_timed(launch_of(build(STEP, 64), WORDS / 64, 64, ARGS(BUFFER(first), INT(1))));
}

static void build_errors_name_file_and_line(void **state) {
    (void)state;
    assert_null(try_build(portable(
        "\n\nkernel void f(out int x[]) {\n\n    store(x, 0, no_such_name);\n}\n", 1, 1, 1)));
    assert_int_equal(err.kind, ERROR_BUILD);
    assert_contains(text_string(&build_log), "some folder/mine.tl:5");
    assert_contains(text_string(&build_log), "no_such_name");
    build(STEP, 64);
}

/* A backend need not have a cache: OpenGL leaves that to the driver. */
static void assert_stores(kernel_source source, bool may_hit, int value) {
    device_function *function = try_build(source);
    expect(function);
    assert_true(may_hit || !info.from_cache);
    assert_int_equal(info.param_count, 1);
    run_one(launch_of(function, 1, 1, ARGS(BUFFER(first))));
    download(first);
    assert_int_equal(host.i32[0], value);
}

static void the_cache_follows_the_key(void **state) {
    (void)state;
    kernel_source source = portable("kernel void f(out int x[]) { store(x, 0, VALUE); }", 1, 1, 1);
    source_macro macro = {"VALUE", "41"};
    source.macros = &macro;
    source.macro_count = 1;
    kernel_source other = source;
    digest_add_string(&other.key, "42");
    assert_stores(source, false, 41);
    macro.value = "42";
    assert_stores(other, false, 42);
    macro.value = "41";
    assert_stores(source, true, 41);
    source.cacheable = false;
    assert_stores(source, false, 41);
}

static int create_buffers(void **state) {
    (void)state;
    first = (buffer_range){api->allocate(dev, BYTES, &err), 0, BYTES};
    second = (buffer_range){api->allocate(dev, BYTES, &err), 0, BYTES};
    expect(first.buffer && second.buffer);
    memset(&host, 0x5a, sizeof(host));
    upload(first);
    upload(second);
    return 0;
}

static int release_everything(void **state) {
    (void)state;
    while (functions.count)
        api->unload(dev, functions.items[--functions.count]);
    api->release(dev, first.buffer);
    api->release(dev, second.buffer);
    text_free(&build_log);
    return 0;
}

static int test_device(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, create_buffers, release_everything)
    const struct CMUnitTest tests[] = {
        TEST(describes_itself),
        TEST(destructors_accept_null),
        TEST(transfers_at_any_offset),
        TEST(transfers_large_buffers),
        TEST(too_much_memory_is_unsupported),
        TEST(fills_only_its_range),
        TEST(copies_at_any_alignment),
        TEST(commands_see_earlier_writes),
        TEST(arguments_start_at_their_offset),
        TEST(passes_scalars_between_buffers),
        TEST(passes_doubles),
        TEST(passes_wide_integers_and_null),
        TEST(runs_three_dimensional_grids),
        TEST(groups_share_memory),
        TEST(the_clock_advances_over_fills),
        TEST(the_clock_advances_over_launches),
        TEST(build_errors_name_file_and_line),
        TEST(the_cache_follows_the_key),
    };
    dev = api->open(device_index, &OPTIONS, &err);
    if (!dev) {
        printf("%s:%d does not open: %s\n", api->name, device_index, err.message);
        return 1;
    }
    printf("%s:%d is %s\n", api->name, device_index, dev->info.name);
    int failures = cmocka_run_group_tests_name(api->name, tests, NULL, NULL);
    api->close(dev);
    return failures;
}

static int run_self(const char *self, const char *name, const char *index) {
    text output = {0};
    int code = 1;
    if (!process_run((const char *[]){self, name, index, NULL}, 1200, &output, &code, &err))
        text_printf(&output, "%s\n", err.message);
    fputs(text_string(&output), stdout);
    text_free(&output);
    return code != 0;
}

static int test_backend(const char *self, const char *index) {
    static device_info devices[MAX_DEVICES];
    size_t count = 0;
    if (!api->enumerate(&OPTIONS, devices, &count, &err)) {
        bool failed = err.kind != ERROR_UNAVAILABLE || test_is_required(api->name);
        printf("[ %s ] %s: %s\n", failed ? " FAILED " : "SKIPPED ", api->name, err.message);
        return failed;
    }
    if (index) {
        device_index = (int)strtol(index, NULL, 10);
        listed = devices[(unsigned)device_index % MAX_DEVICES];
        return test_device();
    }
    int failures = !count;
    for (size_t i = 0; i < count; i++) {
        char number[24];
        snprintf(number, sizeof(number), "%zu", i);
        failures += run_self(self, api->name, number);
    }
    return failures;
}

int main(int argc, char **argv) {
    int failures = 0;
    if (argc == 1) {
        for (const backend *const *each = BACKENDS; *each; each++)
            failures += run_self(argv[0], (*each)->name, NULL);
        return failures != 0;
    }
    api = backend_find(argv[1], &err);
    if (!api || test_folder_create(NULL)) {
        puts(api ? "cannot create a temporary folder" : err.message);
        return 1;
    }
    failures = test_backend(argv[0], argv[2]);
    test_folder_remove(NULL);
    return failures != 0;
}
