/* The HIP backend: what the HIP runtime does differently from CUDA. */
#include "backends/hip/hip.h"
#include "backends/shared/cards/cards.h"
#include "base/library.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    stream_api common;
#define X(field, symbol, optional, result, params) result(*field) params;
    EACH_HIP_SYMBOL(X)
    EACH_LATER_HIP_SYMBOL(X)
#undef X
} hip_api;

static hip_api hip;

static bool load(tl_error *err) {
    static const library_symbol SYMBOLS[] = {
#define X(field, cuda, symbol, params) {#symbol, offsetof(hip_api, common.field), false},
        EACH_STREAM_SYMBOL(X)
#undef X
#define X(field, symbol, optional, ...) {#symbol, offsetof(hip_api, field), optional},
            EACH_HIP_SYMBOL(X) EACH_LATER_HIP_SYMBOL(X)
#undef X
    };
    void *library = rocm_open("libamdhip64", err);
    return library && library_bind(library, SYMBOLS, COUNT_OF(SYMBOLS), &hip, err);
}

static void explain(int status, char *out, size_t size) {
    snprintf(out, size, "%s: %s", hip.error_name(status), hip.error_text(status));
}

/* The layout of the properties changes between releases, so the target is found by its prefix,
 * past the device's name. Its features (":xnack-") are left off: code without them runs on all. */
static int describe(int id, device_info *info) {
    enum { NAME_SIZE = 256, ROOM = 8192 };
    _Alignas(16) char properties[ROOM] = "";
    int version = 0, status = hip.properties(properties, id);
    if (!status)
        status = hip.common.driver_version(&version);
    const char *arch = memmem(properties + NAME_SIZE, ROOM - NAME_SIZE, "gfx", 3);
    if (arch)
        snprintf(info->arch, sizeof(info->arch), "%.*s", (int)strcspn(arch, ":"), arch);
    if (!*info->name)
        string_copy(info->name, sizeof(info->name), info->arch);
    snprintf(info->driver, sizeof(info->driver), "HIP %d.%d.%d", version / 10000000,
             version / 100000 % 100, version % 100000);
    info->dialect_target = LANGUAGE_HIP;
    amd_add_last_cache(info->arch, info);
    return status;
}

static int attach(stream_device *dev) {
    hip_compiler_name(dev->base.info.compiler, sizeof(dev->base.info.compiler));
    return hip.set_device(dev->id);
}

static int wait_value(gpu_handle stream, gpu_address flag, uint32_t value) {
    return hip.wait_value ? hip.wait_value(stream, flag, value, WAIT_AT_LEAST, UINT32_MAX) : -1;
}

static bool load_module(stream_device *dev, compiled_kernel *compiled, gpu_handle *module,
                        tl_error *err) {
    int status = hip.common.module_load(module, compiled->binary.data, 0, NULL, NULL);
    if (status)
        *module = NULL;
    return stream_check(dev->vendor, status, ERROR_BUILD, "the runtime rejects the code", err);
}

static bool prepare_launch(stream_device *dev, const launch *work, tl_error *err) {
    (void)dev;
    for (int axis = 0; axis < 3; axis++)
        if (work->groups[axis] * work->local[axis] > UINT32_MAX)
            return error_set_kind(err, ERROR_UNSUPPORTED,
                                  "HIP launches fewer than 2^32 threads along an axis");
    return true;
}

static int launch_cooperative(gpu_handle stream, const launch *work, void **args) {
    if (!hip.launch_cooperative)
        return STATUS_NOT_SUPPORTED;
    return hip.launch_cooperative(((stream_function *)work->function)->function,
                                  (unsigned)work->groups[0], (unsigned)work->groups[1],
                                  (unsigned)work->groups[2], work->local[0], work->local[1],
                                  work->local[2], (unsigned)work->shared_bytes, stream, args);
}

static void find_host_tools(arena *pool, const device_info *target, language source,
                            host_tools *tools) {
    const char *root = getenv("ROCM_PATH");
    root = root && *root ? root : "/opt/rocm";
    const char *compiler = hip_find_hipcc(pool);
    tools->compiler = compiler ? compiler : "hipcc";
    ARRAY_PUSH(&tools->flags, arena_format(pool, "-I%s/include", root));
    ARRAY_PUSH(&tools->flags, source == LANGUAGE_HIP_HOST
                                  ? arena_format(pool, "--offload-arch=%s", target->arch)
                                  : "-D__HIP_PLATFORM_AMD__");
    paths_matching(pool, arena_format(pool, "%s/lib", root), &tools->library_folders);
}

static int finish_device(void) {
    return hip.device_finish();
}

static const stream_vendor VENDOR = {
    .backend = &hip_backend,
    .api = &hip.common,
    .compiler = &hip_compiler,
#define X(name, cuda_value, cuda_name, value, hip_name) value,
    .attributes = {EACH_DEVICE_ATTRIBUTE(X)},
#undef X
    .mapped_flags = HOST_MAPPED | HIP_HOST_COHERENT,
    .load = load,
    .explain = explain,
    .describe = describe,
    .attach = attach,
    .wait_value = wait_value,
    .load_module = load_module,
    .prepare_launch = prepare_launch,
    .launch_cooperative = launch_cooperative,
    .find_host_tools = find_host_tools,
    .finish_device = finish_device,
};

static bool hip_enumerate(const open_options *options, device_info *devices, size_t *count,
                          tl_error *err) {
    (void)options;
    return stream_enumerate(&VENDOR, devices, count, err);
}

static device *hip_open(int index, const open_options *options, tl_error *err) {
    return stream_open(&VENDOR, index, options, err);
}

static bool hip_describe_arch(const char *arch, device_info *info) {
    size_t digits = string_starts_with(arch, "gfx") ? strspn(arch + 3, "0123456789abcdef") : 0;
    if (digits < 3 || digits > 4 || arch[3 + digits])
        return false;
    *info = stream_typical_device(&hip_backend, arch);
    info->dialect_target = LANGUAGE_HIP;
    info->subgroup_size = digits == 3 ? 64 : 32; /* RDNA starts at gfx10 */
    info->max_shared = (string_equal(arch, "gfx950") ? 160 : 64) << 10;
    info->max_local_size[2] = info->max_local;
    hip_compiler_name(info->compiler, sizeof(info->compiler));
    return true;
}

static bool hip_compile(const device_info *target, const kernel_source *source, function_info *info,
                        text *log, tl_error *err) {
    return stream_compile(&VENDOR, target, source, info, log, err);
}

static void hip_advise(const tl_error *problem, text *advice) {
    static const char *const MASKS[] = {"HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"};
    const char *message = problem ? problem->message : "";
    if (strstr(message, "libamdhip64") || strstr(message, "libhiprtc"))
        text_append(advice, "install the HIP runtime of ROCm 5 or later, or set ROCM_PATH to it\n");
    if (strstr(message, "cannot compile for"))
        text_append(advice, "install a ROCm that supports this card\n");
    if (!strstr(message, "no device"))
        return;
    if (access("/dev/kfd", F_OK) != 0)
        text_append(advice,
                    "HIP needs an AMD card, and /dev/kfd (in a container, pass it and "
                    "/dev/dri); without one `check --compile-only --arch gfx90a` still works\n");
    else if (access("/dev/kfd", R_OK | W_OK) != 0)
        text_append(advice, "/dev/kfd cannot be opened: join the groups render and video\n");
    for (size_t i = 0; i < COUNT_OF(MASKS); i++)
        if (getenv(MASKS[i]))
            text_printf(advice, "%s may hide the card: it is set to '%s'\n", MASKS[i],
                        getenv(MASKS[i]));
}

const backend hip_backend = {
    .name = "hip",
    .languages = LANGUAGE_BIT(LANGUAGE_PORTABLE) | LANGUAGE_BIT(LANGUAGE_HIP) |
                 PLAIN_HOST_LANGUAGES | LANGUAGE_BIT(LANGUAGE_HIP_HOST),
    .enumerate = hip_enumerate,
    .open = hip_open,
    STREAM_BACKEND_MEMBERS,
    .describe_arch = hip_describe_arch,
    .compile = hip_compile,
    .advise = hip_advise,
};
