/* What CUDA's driver is given for structs, pointer offsets and tensor maps. The driver is a fake.
 */
#include "backends/cuda/cuda.h"
#include "tests/unit/support/building.h"

#include <string.h>

/* What cuTensorMapEncodeTiled was called with. The fake writes it out as the descriptor. */
typedef struct {
    uint64_t address, dims[3], strides[2];
    uint32_t box[3], steps[3];
    int type, rank, interleave, swizzle, l2, fill;
} encoded;

typedef struct {
    _Alignas(TENSOR_MAP_ALIGN) encoded map;
    _Alignas(TENSOR_MAP_ALIGN) uint64_t pointer;
    int32_t count;
} params;

static struct {
    int encode_status, launches;
    uint64_t pointer, uploaded_to;
    params by_value, uploaded;
} fake;

static int encode_tiled(void *descriptor, int type, uint32_t rank, void *address,
                        const uint64_t *dims, const uint64_t *strides, const uint32_t *box,
                        const uint32_t *steps, int interleave, int swizzle, int l2, int fill) {
    assert_int_equal((uintptr_t)descriptor % TENSOR_MAP_ALIGN, 0);
    *(encoded *)descriptor = (encoded){(uintptr_t)address,
                                       {dims[0], dims[1], dims[2]},
                                       {strides[0], strides[1]},
                                       {box[0], box[1], box[2]},
                                       {steps[0], steps[1], steps[2]},
                                       type,
                                       (int)rank,
                                       interleave,
                                       swizzle,
                                       l2,
                                       fill};
    return fake.encode_status;
}

static int launch_kernel(gpu_handle function, unsigned gx, unsigned gy, unsigned gz, unsigned x,
                         unsigned y, unsigned z, unsigned shared, gpu_handle stream, void **args,
                         void **extra) {
    (void)function, (void)gx, (void)gy, (void)gz, (void)x, (void)y, (void)z, (void)shared;
    (void)stream, (void)extra;
    assert_memory_equal(args[0], "abc", 3);
    memcpy(&fake.by_value, args[1], sizeof(params));
    memcpy(&fake.pointer, args[2], sizeof(fake.pointer));
    fake.launches++;
    return 0;
}

static int upload(gpu_address to, const void *from, size_t bytes, gpu_handle stream) {
    (void)stream;
    assert_int_equal(bytes, sizeof(params));
    fake.uploaded_to = to;
    memcpy(&fake.uploaded, from, bytes);
    return 0;
}

static int finish(gpu_handle stream) {
    (void)stream;
    return 0;
}

static bool prepare_launch(stream_device *dev, const launch *work, tl_error *err) {
    (void)dev, (void)work, (void)err;
    return true;
}

static const stream_api API = {.launch = launch_kernel, .upload = upload, .stream_finish = finish};
static const stream_vendor VENDOR = {.prepare_launch = prepare_launch,
                                     .encode_map = cuda_encode_tensor_map};
static stream_device dev = {.vendor = &VENDOR, .api = &API};
static tl_error err;

static tensor_map map;
static const params PLAIN = {.count = -7};
static const arg_patch PATCHES[] = {
    {offsetof(params, map), {(device_buffer *)0x10000, 0x100, 4096}, 32, &map},
    {offsetof(params, pointer), {(device_buffer *)0x20000, 0x200, 4096}, -4, NULL}};
static const arg_block BLOCK = {&PLAIN, sizeof(PLAIN), PATCHES, COUNT_OF(PATCHES)};

static int reset(void **state) {
    (void)state;
    memset(&fake, 0, sizeof(fake));
    cuda.encode_tiled = encode_tiled;
    map = (tensor_map){DTYPE_BF16,           3,
                       {64, 500, 9},         {1152, 128},
                       {64, 128, 2},         {1, 2, 1},
                       .swizzle_bytes = 128, .interleave_bytes = 16,
                       .l2_bytes = 128,      .fills_nan = true};
    return 0;
}

static bool run(void) {
    static stream_function function;
    const launch_arg args[] = {
        {ARG_BLOCK, .block = &(arg_block){"abc", 3, NULL, 0}},
        {ARG_BLOCK, .block = &BLOCK},
        {ARG_BUFFER, .range = {(device_buffer *)0x30000, 0x300, 64}, .displacement = 6}};
    const command step = {COMMAND_LAUNCH, .launch = {(device_function *)&function,
                                                     {1, 1, 1},
                                                     {1, 1, 1},
                                                     .args = args,
                                                     .arg_count = COUNT_OF(args)}};
    batch_result result;
    return stream_run(&dev.base, &(batch){&step, 1, .first_timed = 1}, &result, &err);
}

/* The numbers are those of cuda.h's enums. */
static void expect_patched(const params *got) {
    const encoded wanted = {0x10120,      {64, 500, 9}, {1152, 128}, {64, 128, 2},
                            {1, 2, 1},    .type = 9,    .rank = 3,   .interleave = 1,
                            .swizzle = 3, .l2 = 2,      .fill = 1};
    assert_memory_equal(&got->map, &wanted, sizeof(wanted));
    assert_int_equal(got->pointer, 0x201FC);
    assert_int_equal(got->count, -7);
}

static void a_launch_gets_patched_blocks_and_displaced_pointers(void **state) {
    (void)state;
    assert_true(run());
    expect_patched(&fake.by_value);
    assert_int_equal(fake.pointer, 0x30306);
}

static void a_block_can_be_written_to_the_device(void **state) {
    (void)state;
    buffer_range home = {(device_buffer *)0x40000, 0x400, sizeof(params)};
    assert_true(stream_write_block(&dev.base, home, &BLOCK, &err));
    assert_int_equal(fake.uploaded_to, 0x40400);
    expect_patched(&fake.uploaded);
}

static void types_that_the_driver_lacks_go_by_their_size(void **state) {
    (void)state;
    const int codes[][2] = {{DTYPE_F8E4M3, 0}, {DTYPE_BOOL, 0}, {DTYPE_I16, 1}, {DTYPE_U32, 2},
                            {DTYPE_U64, 4},    {DTYPE_F16, 6},  {DTYPE_F32, 7}, {DTYPE_F4E2M1, 13}};
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        map.element = (dtype)codes[i][0];
        assert_true(run());
        assert_int_equal(fake.by_value.map.type, codes[i][1]);
    }
}

static void nothing_is_launched_without_its_tensor_map(void **state) {
    (void)state;
    fake.encode_status = 1;
    assert_false(run());
    assert_int_equal(err.kind, ERROR_BUILD);
    assert_contains(err.message, "argument 2: the driver refuses the tensor map");
    cuda.encode_tiled = NULL;
    assert_false(run());
    assert_int_equal(err.kind, ERROR_UNSUPPORTED);
    assert_int_equal(fake.launches, 0);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup(name, reset)
    const struct CMUnitTest tests[] = {TEST(a_launch_gets_patched_blocks_and_displaced_pointers),
                                       TEST(a_block_can_be_written_to_the_device),
                                       TEST(types_that_the_driver_lacks_go_by_their_size),
                                       TEST(nothing_is_launched_without_its_tensor_map)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
