/* What is OpenCL's own: includes, signatures, launches without a group size, and Oclgrind. */
#include "backends/opencl/opencl.h"
#include "backends/shared/opencl_c/opencl_c.h"
#include "base/process.h"
#include "tests/unit/support/building.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *self;
static device *dev;
static function_info info;
static text build_log;
static tl_error err;

static device_function *build(kernel_source source) {
    if (!dev && !(dev = opencl_backend.open(0, &(open_options){0}, &err)))
        test_skip_missing("opencl", err.message);
    text_clear(&build_log);
    return device_build(dev, &source, &info, &build_log, &err);
}

static void assert_rejected(const char *code, const char *entry, error_kind kind,
                            const char *part) {
    assert_null(build(test_source("k.cl", code, entry)));
    assert_contains(err.message, part);
    assert_int_equal(err.kind, kind);
}

/* Runs the kernel on (x, shared) over `threads` and returns x[0]. */
static int run(device_function *function, uint32_t threads, uint32_t local) {
    if (!function)
        fail_msg("%s\n%s", err.message, text_string(&build_log));
    const backend *api = &opencl_backend;
    buffer_range x = {api->allocate(dev, 4096, &err), 0, 4096};
    const launch_arg args[] = {{ARG_BUFFER, .range = x}, {ARG_SHARED, .shared_bytes = 256}};
    const command steps[] = {{COMMAND_FILL, .fill = {x, 0}},
                             {COMMAND_LAUNCH, .launch = {function,
                                                         {threads / MAX(local, 1), 1, 1},
                                                         {local, !!local, !!local},
                                                         0,
                                                         args,
                                                         (size_t)info.param_count}}};
    batch_result result;
    int value = 0;
    if (!x.buffer || !api->run(dev, &(batch){steps, .count = 2}, &result, &err) ||
        !api->read(dev, (buffer_range){x.buffer, 0, sizeof(value)}, &value, &err))
        fail_msg("%s", err.message);
    api->release(dev, x.buffer);
    return value;
}

static int run_once(device_function *function, uint32_t threads, uint32_t local) {
    int value = run(function, threads, local);
    opencl_backend.unload(dev, function);
    return value;
}

static void signatures_survive_the_cache(void **state) {
    (void)state;
    static const char CODE[] =
        "typedef float real;\n"
        "kernel __attribute__((reqd_work_group_size(8, 2, 1)))\n"
        "void f(global const float4 *x, local int *s, ulong n, float eps, int3 v, real r) {\n"
        "    local float t[25]; t[get_local_id(0)] = eps; barrier(CLK_LOCAL_MEM_FENCE); s[0] = "
        "t[n];\n"
        "}\n";
    for (int round = 0; round < 2; round++) {
        device_function *function = build(test_source("k.cl", CODE, NULL));
        assert_non_null(function);
        opencl_backend.unload(dev, function);
        const function_param *params = info.params;
        assert_int_equal(info.from_cache, round);
        assert_string_equal(info.entry, "f");
        assert_int_equal(info.param_count, 6);
        assert_true(params[0].kind == PARAM_BUFFER && params[0].has_element &&
                    params[0].element == DTYPE_F32);
        assert_int_equal(params[1].kind, PARAM_SHARED);
        assert_true(params[2].kind == PARAM_INTEGER && params[2].size == 8);
        assert_true(params[3].kind == PARAM_REAL && params[3].size == 4);
        assert_string_equal(params[3].name, "eps");
        assert_true(params[4].kind == PARAM_OPAQUE && params[4].size == 16);
        assert_true(params[5].kind == PARAM_OPAQUE || params[5].kind == PARAM_REAL);
        assert_memory_equal(info.local, ((uint32_t[]){8, 2, 1}), sizeof(info.local));
        assert_true(info.shared_bytes >= 100);
    }
}

static void explains_bad_entries(void **state) {
    (void)state;
    static const char TWO[] = "kernel void scale(void) {} kernel void shift(void) {}";
    assert_rejected(TWO, NULL, ERROR_BUILD, "shift");
    assert_rejected(TWO, "sacle", ERROR_BUILD, "did you mean 'scale'");
}

static void missing_features_are_not_the_kernels_fault(void **state) {
    (void)state;
    assert_rejected("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                    "kernel void f(global int *x) { x[0] = half_of_n; }",
                    NULL, ERROR_BUILD, "k.cl:2");
    assert_rejected("kernel void f(global int *x) { x[0] = my_sub_group_size; }", NULL, ERROR_BUILD,
                    "k.cl:1");
    assert_rejected("kernel void f(global int *x) { local int big[1 << 26];\n"
                    "big[x[1]] = 1; barrier(CLK_LOCAL_MEM_FENCE); x[0] = big[x[2]]; }",
                    NULL, ERROR_UNSUPPORTED, "local memory");
    if (!dev->info.has_f16 && dev->info.on_cpu)
        assert_rejected("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                        "kernel void f(global half *x) { half a = x[0]; x[1] = a * a; }",
                        NULL, ERROR_UNSUPPORTED, "cl_khr_fp16");
}

static void other_kernels_needs_do_not_count(void **state) {
    (void)state;
    static const char CODE[] =
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "float twice(float a) { half h = a; return h + h; } /* } */\n"
        "int four(void) { return 4; }\n"
        "kernel void wide(global float *x, global half4 *y) {\n"
        "#define THREE 3 /* { */\n"
        "    if (x[1] == '}') { x[0] = twice(x[0]); }\n"
        "}\n"
        "kernel void plain(global int *x) { x[0] = THREE + four() + 10 * __LINE__; }\n";
    assert_int_equal(run_once(build(test_source("k.cl", CODE, "plain")), 1, 1), 87);
    if (!dev->info.has_f16 && dev->info.on_cpu)
        assert_rejected(CODE, "wide", ERROR_UNSUPPORTED, "cl_khr_fp16");
    arena pool = {0};
    const char *alone = opencl_isolate_entry(&pool, CODE, "plain");
    assert_non_null(alone);
    assert_null(strstr(alone, "twice"));
    assert_contains(alone, "int four(void) { return 4; }");
    arena_free(&pool);
}

/* The current folder holds a header of the same name, and the right one changes. */
static void includes_are_found_and_never_stale(void **state) {
    (void)state;
    arena pool = {0};
    char *before = getcwd(NULL, 0);
    const char *decoy = test_file("value.h", "#define VALUE 9\n");
    assert_int_equal(chdir(arena_copy(&pool, decoy, strlen(decoy) - strlen("value.h"))), 0);
    kernel_source source = test_source(
        "a b/k.cl", "#include \"value.h\"\nkernel void f(global int *x) { x[0] = VALUE; }", NULL);
    source.include_folders = (const char *[]){"c d"};
    source.include_count = 1;
    source.cacheable = false;
    test_file("a b/value.h", "#include <far.h>\n");
    test_file("c d/far.h", "#define VALUE 1\n");
    assert_int_equal(run_once(build(source), 1, 1), 1);
    test_file("c d/far.h", "#define VALUE 2\n");
    assert_int_equal(run_once(build(source), 1, 1), 2);
    test_file("c d/far.h", "\n#error here\n");
    assert_null(build(source));
    assert_contains(err.message, "c d/far.h:2");
    assert_int_equal(chdir(before), 0);
    free(before);
    arena_free(&pool);
}

static void launches_exact_thread_counts(void **state) {
    (void)state;
    device_function *function =
        build(test_source("k.cl", "kernel void f(global int *x) { atomic_inc(x); }", NULL));
    const uint32_t counts[] = {1, 24, 1009, 4096};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_int_equal(run(function, counts[i], 0), counts[i]);
    opencl_backend.unload(dev, function);
}

static cl_int constant_time(cl_event event, cl_profiling_info name, size_t size, void *value,
                            size_t *written) {
    (void)event, (void)size, (void)written;
    *(cl_ulong *)value = name - CL_PROFILING_COMMAND_QUEUED;
    return CL_SUCCESS;
}

static void a_stopped_clock_checks_but_gives_no_time(void **state) {
    (void)state;
    const backend *api = &opencl_backend;
    device_function *function =
        build(test_source("k.cl", "kernel void f(global int *x) { x[0] = 5; }", NULL));
    const opencl_api real = cl;
    cl.GetEventProfilingInfo = constant_time;
    int value = run_once(function, 1, 1);
    command fill = {COMMAND_FILL, .fill = {{api->allocate(dev, 64, &err), 0, 64}, 0}};
    batch_result result;
    bool timed = api->run(dev, &(batch){&fill, .count = 1, .hold = true}, &result, &err);
    cl = real;
    api->release(dev, fill.fill.range.buffer);
    assert_int_equal(value, 5);
    assert_false(timed);
    assert_int_equal(err.kind, ERROR_UNSUPPORTED);
}

static cl_int no_time(cl_event event, cl_profiling_info name, size_t size, void *value,
                      size_t *written) {
    (void)event, (void)name, (void)size, (void)value, (void)written;
    return CL_PROFILING_INFO_NOT_AVAILABLE;
}

static int do_nothing(const tlbench_call *call) {
    (void)call;
    return 0;
}

static void a_host_function_without_times_is_told_to_wait_for_its_queue(void **state) {
    (void)state;
    const backend *api = &opencl_backend;
    device_function *opening = build(test_source("k.cl", "kernel void f(global int *x) {}", NULL));
    api->unload(dev, opening);
    command call = {
        COMMAND_LAUNCH,
        .launch = {host_wrap(do_nothing, DTYPE_F32), {1, 1, 1}, .shapes = &(tlbench_shape){0}}};
    command fill = {COMMAND_FILL, .fill = {{api->allocate(dev, 64, &err), 0, 64}, 0}};
    batch_result result;
    tl_error of_fill;
    const opencl_api real = cl;
    cl.GetEventProfilingInfo = no_time;
    bool ran = api->run(dev, &(batch){&call, .count = 1}, &result, &err);
    ran |= api->run(dev, &(batch){&fill, .count = 1}, &result, &of_fill);
    cl = real;
    api->release(dev, fill.fill.range.buffer);
    free(call.launch.function);
    assert_false(ran);
    assert_contains(err.message, "call clFinish on that queue");
    assert_null(strstr(of_fill.message, "queue"));
}

/* An event is an array of its times, from CL_PROFILING_COMMAND_QUEUED on. */
static cl_int listed_time(cl_event event, cl_profiling_info name, size_t size, void *value,
                          size_t *written) {
    (void)size, (void)written;
    *(cl_ulong *)value = ((const cl_ulong *)event)[name - CL_PROFILING_COMMAND_QUEUED];
    return CL_SUCCESS;
}

/* How long the lead-in lasts after some batches that each take the driver `needed_ns`. */
static cl_ulong lead_in_after(opencl_device *card, int batches, cl_ulong needed_ns) {
    const double ns_per_round = 100;
    const opencl_api real = cl;
    cl.GetEventProfilingInfo = listed_time;
    for (int i = 0; i < batches; i++) {
        cl_ulong lead_in[] = {0, 0, 0, (cl_ulong)(card->lead_in_rounds * ns_per_round)};
        cl_ulong last[] = {0, needed_ns, 0, 0};
        lead_in_adjust(card, (cl_event)lead_in, (cl_event)last);
    }
    cl = real;
    return (cl_ulong)(card->lead_in_rounds * ns_per_round);
}

static void the_lead_in_follows_the_drivers_pace(void **state) {
    (void)state;
    opencl_device card = {.lead_in_rounds = 1000};
    assert_in_range(lead_in_after(&card, 3, 400000), 400000, 600000);
    assert_in_range(lead_in_after(&card, 1, 50000000), 400000, 1200000);
    assert_in_range(lead_in_after(&card, 20, 50000000), 1000000, 1600000);
    assert_in_range(lead_in_after(&card, 1, 50000), 50000, 150000);
    assert_in_range(lead_in_after(&card, 5, 0), 50000, 150000); /* a driver that does not tell */
}

static void a_card_that_waited_behind_the_longest_lead_in_was_not_held(void **state) {
    (void)state;
    opencl_device card = {.lead_in_rounds = 1000};
    cl_ulong brief[] = {0, 0, 0, 100000}, longest[] = {0, 0, 0, 1500000};
    cl_ulong awaited[] = {0, 4000000, 4005000, 0}, queued_up[] = {0, 4000000, 9000000, 0};
    const opencl_api real = cl;
    cl.GetEventProfilingInfo = listed_time;
    const bool held[] = {lead_in_adjust(&card, (cl_event)longest, (cl_event)awaited),
                         lead_in_adjust(&card, (cl_event)longest, (cl_event)queued_up),
                         lead_in_adjust(&card, (cl_event)brief, (cl_event)awaited)};
    cl = real;
    assert_memory_equal(held, ((bool[]){false, true, true}), sizeof(held));
}

/* Each is a platform and its one device. */
static struct fake_platform {
    const char *name, *version;
    cl_device_type type;
} fakes[] = {
    {"Clover", "OpenCL 1.1 Mesa 23.1.3", CL_DEVICE_TYPE_GPU},
    {"Intel(R) FPGA Emulation Platform for OpenCL(TM)", "OpenCL 1.2 ", CL_DEVICE_TYPE_ACCELERATOR},
    {"rusticl", "OpenCL 3.0 ", CL_DEVICE_TYPE_GPU},
};

static cl_int answer(const void *fact, size_t size, void *value, size_t *written) {
    if (value)
        memcpy(value, fact, size);
    if (written)
        *written = size;
    return CL_SUCCESS;
}

static cl_int fake_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    for (*count = 0; *count < MIN(room, COUNT_OF(fakes)); ++*count)
        platforms[*count] = (cl_platform_id)&fakes[*count];
    return CL_SUCCESS;
}

static cl_int fake_platform_info(cl_platform_id platform, cl_platform_info property, size_t room,
                                 void *value, size_t *written) {
    (void)property, (void)room;
    const char *name = ((struct fake_platform *)platform)->name;
    return answer(name, strlen(name) + 1, value, written);
}

static cl_int fake_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                           cl_device_id *ids, cl_uint *count) {
    (void)type, (void)room;
    *ids = (cl_device_id)platform;
    *count = 1;
    return CL_SUCCESS;
}

static cl_int fake_device_info(cl_device_id id, cl_device_info property, size_t room, void *value,
                               size_t *written) {
    (void)room;
    const struct fake_platform *fake = (struct fake_platform *)id;
    if (property == CL_DEVICE_VERSION)
        return answer(fake->version, strlen(fake->version) + 1, value, written);
    return property == CL_DEVICE_TYPE ? answer(&fake->type, sizeof(fake->type), value, written)
                                      : CL_INVALID_VALUE;
}

static void the_first_device_is_a_card_that_opens(void **state) {
    (void)state;
    static device_info devices[MAX_DEVICES];
    size_t count = 0;
    if (!opencl_load(&err))
        test_skip_missing("opencl", err.message);
    const opencl_api real = cl;
    cl.GetPlatformIDs = fake_platforms;
    cl.GetPlatformInfo = fake_platform_info;
    cl.GetDeviceIDs = fake_devices;
    cl.GetDeviceInfo = fake_device_info;
    bool listed = opencl_enumerate(&(open_options){0}, devices, &count, &err);
    cl = real;
    assert_true(listed);
    assert_int_equal(count, 2);
    assert_contains(devices[0].driver, "rusticl");
    assert_true(!devices[0].emulated && devices[1].emulated);
}

/* The child that Oclgrind watches. */
static int run_sanitized(const char *barrier) {
    arena pool = {0};
    dev = opencl_backend.open(0, &(open_options){.sanitize = true}, &err);
    const char *code = arena_format(&pool,
                                    "kernel void f(global int *x, local int *s) {\n"
                                    "    int i = get_local_id(0); s[i] = i; %s\n"
                                    "    x[i] = s[63 - i];\n"
                                    "}\n",
                                    barrier);
    printf("x[0] = %d\n", dev ? run_once(build(test_source("racy.cl", code, NULL)), 64, 64) : -1);
    opencl_backend.close(dev);
    arena_free(&pool);
    return 0;
}

static bool sanitize(const char *barrier, text *finding) {
    arena pool = {0};
    sanitizer_tool tool;
    if (!opencl_sanitizer.find(&pool, &tool, 1, &err))
        test_skip_missing("oclgrind", err.message);
    string_list argv = {0};
    ARRAY_PUSH(&argv, "env");
    for (size_t i = 0; i < tool.environment.count; i++)
        ARRAY_PUSH(&argv, tool.environment.items[i]);
    ARRAY_PUSH(&argv, self);
    ARRAY_PUSH(&argv, barrier);
    ARRAY_PUSH(&argv, NULL);
    int code = 0;
    text_clear(&build_log);
    assert_true(process_run(argv.items, 300, &build_log, &code, &err));
    free(argv.items);
    free(tool.environment.items);
    arena_free(&pool);
    return opencl_sanitizer.read(text_string(&build_log), finding);
}

static void oclgrind_finds_a_missing_barrier(void **state) {
    (void)state;
    text finding = {0};
    assert_false(sanitize("barrier(CLK_LOCAL_MEM_FENCE);", &finding));
    assert_contains(text_string(&build_log), "x[0] = 63");
    assert_false(sanitize("barrier(CLK_LOCAL_MEM_FENCE); int guess; do guess = x[99];"
                          "while (atomic_cmpxchg(x + 99, guess, guess + 1) != guess);",
                          &finding));
    assert_contains(text_string(&build_log), "data race");
    assert_true(sanitize("", &finding));
    assert_true(string_starts_with(text_string(&finding), "Read-write data race at local memory"));
    assert_contains(text_string(&finding), "At line 3");
    assert_contains(text_string(&finding), "racy.cl");
    text_free(&finding);
}

int main(int argc, char **argv) {
    self = argv[0];
    if (argc > 1)
        return run_sanitized(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signatures_survive_the_cache),
        cmocka_unit_test(explains_bad_entries),
        cmocka_unit_test(missing_features_are_not_the_kernels_fault),
        cmocka_unit_test(other_kernels_needs_do_not_count),
        cmocka_unit_test(includes_are_found_and_never_stale),
        cmocka_unit_test(launches_exact_thread_counts),
        cmocka_unit_test(a_stopped_clock_checks_but_gives_no_time),
        cmocka_unit_test(a_host_function_without_times_is_told_to_wait_for_its_queue),
        cmocka_unit_test(the_lead_in_follows_the_drivers_pace),
        cmocka_unit_test(a_card_that_waited_behind_the_longest_lead_in_was_not_held),
        cmocka_unit_test(the_first_device_is_a_card_that_opens),
        cmocka_unit_test(oclgrind_finds_a_missing_barrier),
    };
    int failures = cmocka_run_group_tests(tests, test_folder_create, test_folder_remove);
    opencl_backend.close(dev);
    return failures;
}
