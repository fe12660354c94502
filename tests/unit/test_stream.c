/* The code that CUDA and HIP share, over a fake driver whose stream runs only when it is waited
 * for, as late as a real one may. */
#include "backends/shared/stream/stream.h"
#include "tests/unit/support/building.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    void *to;
    const void *from;
    size_t bytes;
} transfer;

static struct {
    transfer queue[4];
    size_t queued;
    const uint32_t *gate;
    uint32_t awaited;
    bool launches_wait; /* as when the driver must load code first */
    int wait_status, launch_status, cooperative_status, finish_status;
    char calls[16]; /* w: wait, e: event, c: cooperative, l: launch, or L while the gate is shut */
    unsigned shape[7];
    uint64_t args[6];
} fake;

static void note(char call) {
    fake.calls[strlen(fake.calls) % (sizeof(fake.calls) - 1)] = call;
}

static bool gate_is_shut(void) {
    return fake.gate && __atomic_load_n(fake.gate, __ATOMIC_SEQ_CST) < fake.awaited;
}

static int finish(gpu_handle stream) {
    (void)stream;
    while (gate_is_shut())
        sched_yield();
    for (size_t i = 0; i < fake.queued; i++)
        memcpy(fake.queue[i].to, fake.queue[i].from, fake.queue[i].bytes);
    fake.queued = 0;
    return fake.finish_status;
}

static int upload(gpu_address to, const void *from, size_t bytes, gpu_handle stream) {
    (void)stream;
    assert_true(fake.queued < COUNT_OF(fake.queue));
    fake.queue[fake.queued++] = (transfer){(void *)to, from, bytes};
    return 0;
}

static int download(void *to, gpu_address from, size_t bytes, gpu_handle stream) {
    return upload((gpu_address)to, (void *)from, bytes, stream);
}

static int host_allocate(void **memory, size_t bytes, unsigned flags) {
    (void)flags;
    *memory = xmalloc(bytes);
    return 0;
}

static int record(gpu_handle event, gpu_handle stream) {
    (void)event, (void)stream;
    note('e');
    return 0;
}

static int elapsed(float *ms, gpu_handle start, gpu_handle stop) {
    (void)start, (void)stop;
    *ms = 0.25F;
    return 0;
}

static int launch_kernel(gpu_handle function, unsigned gx, unsigned gy, unsigned gz, unsigned x,
                         unsigned y, unsigned z, unsigned shared, gpu_handle stream, void **args,
                         void **extra) {
    (void)function, (void)extra;
    if (fake.launches_wait)
        finish(stream);
    note(gate_is_shut() ? 'L' : 'l');
    memcpy(fake.shape, (unsigned[]){gx, gy, gz, x, y, z, shared}, sizeof(fake.shape));
    for (size_t i = 0; i < COUNT_OF(fake.args); i++)
        memcpy(&fake.args[i], args[i], sizeof(*fake.args));
    return fake.launch_status;
}

static int launch_cooperative(gpu_handle stream, const launch *work, void **args) {
    (void)stream, (void)work, (void)args;
    note('c');
    return fake.cooperative_status;
}

static int wait_value(gpu_handle stream, gpu_address flag, uint32_t value) {
    (void)stream;
    note('w');
    fake.gate = fake.wait_status ? NULL : (const uint32_t *)flag;
    fake.awaited = value;
    return fake.wait_status;
}

static void explain(int status, char *out, size_t size) {
    snprintf(out, size, "status %d", status);
}

static bool prepare_launch(stream_device *dev, const launch *work, tl_error *err) {
    (void)dev, (void)work, (void)err;
    return true;
}

static const stream_api API = {.host_allocate = host_allocate,
                               .upload = upload,
                               .download = download,
                               .stream_finish = finish,
                               .event_record = record,
                               .event_elapsed = elapsed,
                               .launch = launch_kernel};
static const stream_vendor VENDOR = {.explain = explain,
                                     .wait_value = wait_value,
                                     .prepare_launch = prepare_launch,
                                     .launch_cooperative = launch_cooperative};

static stream_device dev;
static stream_function function;
static batch_result result;
static tl_error err;

static int reset(void **state) {
    (void)state;
    static uint32_t gate;
    gate = 0;
    function.cooperative = false;
    memset(&fake, 0, sizeof(fake));
    free(dev.staging);
    dev = (stream_device){
        .vendor = &VENDOR, .api = &API, .gate = &gate, .gate_address = (gpu_address)&gate};
    return 0;
}

/* Two launches, of which the second is timed. */
static bool run(bool held) {
    const launch_arg args[] = {{ARG_BUFFER, .range = {(device_buffer *)0x1000, 0x20, 4}},
                               {ARG_I32, .i32 = -2},
                               {ARG_F16, .f16 = 0x3c00},
                               {ARG_F32, .f32 = 1},
                               {ARG_F64, .f64 = 1},
                               {ARG_NULL, .i64 = 7}};
    const command step = {
        COMMAND_LAUNCH,
        .launch = {
            (device_function *)&function, {1, 2, 3}, {4, 5, 6}, 70000, args, COUNT_OF(args)}};
    memset(fake.calls, 0, sizeof(fake.calls));
    return stream_run(&dev.base, &(batch){(command[]){step, step}, 2, 1, .hold = held}, &result,
                      &err);
}

static void passes_the_grid_and_arguments(void **state) {
    (void)state;
    assert_true(run(false));
    assert_string_equal(fake.calls, "lele");
    assert_true(!result.held && result.elapsed_ns == 250000);
    assert_memory_equal(fake.shape, ((unsigned[]){1, 2, 3, 4, 5, 6, 70000}), sizeof(fake.shape));
    const uint64_t expected[] = {0x1020, (uint64_t)-2, 0x3c00, 0x3f800000, 0x3ff0000000000000, 0};
    assert_memory_equal(fake.args, expected, sizeof(expected));
}

static void holds_until_all_is_queued(void **state) {
    (void)state;
    int held = 0;
    for (int round = 0; round < 3; round++) {
        assert_true(run(true));
        if (result.held) /* a stalled machine may outlast the hold's limit */
            assert_string_equal(fake.calls, "wLeLe");
        held += result.held;
    }
    assert_true(held >= 2);
}

static void a_driver_that_waits_breaks_the_hold(void **state) {
    (void)state;
    fake.launches_wait = true;
    for (int round = 0; round < 4; round++) {
        assert_true(run(true) && !result.held);
        assert_string_equal(fake.calls, round < 3 ? "wlele" : "lele");
    }
}

static void runs_where_streams_cannot_wait(void **state) {
    (void)state;
    fake.wait_status = 801;
    assert_true(run(true) && !result.held);
    assert_string_equal(fake.calls, "wlele");
}

static void launches_cooperatively_where_it_can(void **state) {
    (void)state;
    const int statuses[] = {0, STATUS_GRID_NOT_RESIDENT, STATUS_NOT_SUPPORTED};
    function.cooperative = true;
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        fake.cooperative_status = statuses[i];
        assert_true(run(false));
        assert_string_equal(fake.calls, statuses[i] ? "clecle" : "cece");
    }
}

static void errors_have_the_right_kind(void **state) {
    (void)state;
    fake.launch_status = STATUS_OUT_OF_RESOURCES;
    assert_false(run(true));
    assert_int_equal(err.kind, ERROR_UNSUPPORTED);
    fake.finish_status = STATUS_ILLEGAL_ADDRESS;
    assert_false(run(true));
    assert_int_equal(err.kind, ERROR_LOST);
    assert_contains(err.message, "status 700");
    assert_false(err.by_watchdog);
    fake.finish_status = STATUS_LAUNCH_TIMEOUT;
    assert_false(run(true));
    assert_true(err.kind == ERROR_LOST && err.by_watchdog);
}

static void staged_transfers_are_exact(void **state) {
    (void)state;
    enum { COUNT = (50 << 20) / 4 + 3 };
    uint32_t *host = xmalloc(4 * COUNT), *remote = xcalloc(COUNT + 2, 4);
    buffer_range range = {(device_buffer *)remote, 4, 4 * COUNT};
    for (uint32_t i = 0; i < COUNT; i++)
        host[i] = i + 1;
    assert_true(stream_write(&dev.base, range, host, &err));
    memset(host, 0, 4 * COUNT);
    assert_true(stream_read(&dev.base, range, host, &err));
    size_t wrong = remote[0] || remote[COUNT + 1];
    for (uint32_t i = 0; i < COUNT; i++)
        wrong += host[i] != i + 1 || remote[i + 1] != i + 1;
    free(host);
    free(remote);
    assert_non_null(dev.staging);
    assert_int_equal(wrong, 0);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup(name, reset)
    const struct CMUnitTest tests[] = {
        TEST(passes_the_grid_and_arguments),       TEST(holds_until_all_is_queued),
        TEST(a_driver_that_waits_breaks_the_hold), TEST(runs_where_streams_cannot_wait),
        TEST(errors_have_the_right_kind),          TEST(staged_transfers_are_exact),
        TEST(launches_cooperatively_where_it_can),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
