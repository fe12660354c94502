/* The CUDA backend: what the driver API does differently from HIP. */
#include "backends/cuda/cuda.h"
#include "backends/shared/cards/cards.h"
#include "base/file.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void explain(int status, char *out, size_t size) {
    const char *name = NULL, *meaning = NULL;
    if (cuda.error_name(status, &name) || cuda.error_text(status, &meaning) || !name || !meaning)
        snprintf(out, size, "CUDA error %d", status);
    else
        snprintf(out, size, "%s: %s", name, meaning);
}

/* "580.95.05", which the API does not tell; "" where the kernel module cannot be seen. */
static const char *module_version(arena *pool) {
    text banner = {0};
    tl_error ignored;
    file_read("/proc/driver/nvidia/version", 4096, &banner, &ignored);
    const char *at = text_finish(&banner, pool);
    for (; *at && *at != '\n'; at++)
        if (*at == ' ' && isdigit((unsigned char)at[1]))
            return arena_format(pool, "%.*s, ", (int)strspn(at + 1, "0123456789."), at + 1);
    return "";
}

static void choose_compiler(device_info *info) {
    cuda_toolkit_choose(cuda_arch_number(info->arch));
    cuda_toolkit_name(info->compiler, sizeof(info->compiler));
    info->cuda_version = cuda_toolkit_version();
}

static int describe(int id, device_info *info) {
    int major = 0, minor = 0, has_watchdog = 0, version = cuda_driver_version();
    int status = cuda.common.device_attribute(&major, CUDA_ARCH_MAJOR, id);
    if (!status)
        status = cuda.common.device_attribute(&minor, CUDA_ARCH_MINOR, id);
    if (!status)
        status = cuda.common.device_attribute(&has_watchdog, CUDA_HAS_WATCHDOG, id);
    if (!status && cuda.device_uuid)
        status = cuda.device_uuid(info->uuid, id);
    arena pool = {0};
    snprintf(info->arch, sizeof(info->arch), "sm_%d%d", major, minor);
    snprintf(info->driver, sizeof(info->driver), "%sCUDA %d.%d", module_version(&pool),
             version / 1000, version % 1000 / 10);
    info->dialect_target = LANGUAGE_CUDA;
    info->has_f16 = 10 * major + minor >= 53;
    info->has_matrix_units = major >= 8;
    info->has_tensor_maps = major >= 9;
    info->watchdog_s = has_watchdog ? NVIDIA_WATCHDOG_S : 0;
    info->max_shared = MAX(info->max_shared, 48 << 10); /* cards without the opt-in report 0 */
    arena_free(&pool);
    return status;
}

static int attach(stream_device *dev) {
    int status = cuda.context_retain(&dev->context, dev->id);
    if (!status && (status = cuda.context_enter(dev->context)))
        cuda.context_release(dev->id);
    choose_compiler(&dev->base.info);
    return status;
}

static void detach(stream_device *dev) {
    cuda_graphs_forget();
    cuda.context_release(dev->id);
}

static int wait_value(gpu_handle stream, gpu_address flag, uint32_t value) {
    return cuda.wait_value ? cuda.wait_value(stream, flag, value, WAIT_AT_LEAST) : -1;
}

static bool load_module(stream_device *dev, compiled_kernel *compiled, gpu_handle *module,
                        tl_error *err) {
    char log[8192] = "";
    int options[] = {CUDA_JIT_ERROR_LOG, CUDA_JIT_ERROR_LOG_SIZE};
    void *values[] = {log, (void *)(sizeof(log) - 1)};
    int status =
        cuda.common.module_load(module, compiled->binary.data, COUNT_OF(options), options, values);
    if (!status)
        return true;
    *module = NULL;
    if (*log)
        text_printf(&compiled->log, "%s\n", log);
    bool misfit = status == STATUS_NO_BINARY || status == CUDA_UNSUPPORTED_PTX;
    if (*log && !misfit)
        return log_to_error(log, "the driver's compiler", err);
    stream_check(dev->vendor, status, misfit ? ERROR_UNSUPPORTED : ERROR_BUILD,
                 "the driver rejects the code", err);
    if (cuda_toolkit_find()->version / 1000 > cuda_driver_version() / 1000) {
        err->kind = ERROR_UNAVAILABLE;
        return error_prefix(err, "the toolkit (%s) is newer than the driver (%s)",
                            dev->base.info.compiler, dev->base.info.driver);
    }
    return false;
}

/* A kernel must opt in to more than 48 KB of shared memory, static and dynamic together. */
static bool prepare_launch(stream_device *dev, const launch *work, tl_error *err) {
    stream_function *function = (stream_function *)work->function;
    if (work->shared_bytes <= function->dynamic_shared)
        return true;
    int status =
        cuda.function_set(function->function, CUDA_MAX_DYNAMIC_SHARED, (int)work->shared_bytes);
    if (!stream_check(dev->vendor, status, ERROR_UNSUPPORTED, "the driver refuses", err))
        return error_prefix(err, "cannot have %zu bytes of dynamic shared memory",
                            work->shared_bytes);
    function->dynamic_shared = work->shared_bytes;
    return true;
}

static int launch_cooperative(gpu_handle stream, const launch *work, void **args) {
    return cuda.launch_cooperative(((stream_function *)work->function)->function,
                                   (unsigned)work->groups[0], (unsigned)work->groups[1],
                                   (unsigned)work->groups[2], work->local[0], work->local[1],
                                   work->local[2], (unsigned)work->shared_bytes, stream, args);
}

/* From CUDA 12.5 on. */
static int fence(stream_device *dev) {
    int status = cuda.context_record && cuda.context_wait
                     ? cuda.context_record(dev->context, dev->fence)
                     : -1;
    return status ? status : cuda.context_wait(dev->context, dev->fence);
}

static int finish_device(void) {
    return cuda.context_finish();
}

static const stream_vendor VENDOR = {
    .backend = &cuda_backend,
    .api = &cuda.common,
    .compiler = &cuda_compiler,
#define X(name, value, ...) value,
    .attributes = {EACH_DEVICE_ATTRIBUTE(X)},
#undef X
    .mapped_flags = HOST_MAPPED,
    .load = cuda_load_driver,
    .explain = explain,
    .describe = describe,
    .attach = attach,
    .detach = detach,
    .wait_value = wait_value,
    .load_module = load_module,
    .prepare_launch = prepare_launch,
    .encode_map = cuda_encode_tensor_map,
    .launch_cooperative = launch_cooperative,
    .graph_of = cuda_graph_of,
    .graph_launch = cuda_graph_launch,
    .find_host_tools = cuda_find_host_tools,
    .fence = fence,
    .finish_device = finish_device,
};

static bool cuda_enumerate(const open_options *options, device_info *devices, size_t *count,
                           tl_error *err) {
    (void)options;
    return stream_enumerate(&VENDOR, devices, count, err);
}

static device *cuda_open(int index, const open_options *options, tl_error *err) {
    return stream_open(&VENDOR, index, options, err);
}

/* The most shared memory that a block can opt in to, in KiB. */
static int shared_kib(long arch) {
    if (arch < 70)
        return 48;
    if (arch < 80)
        return arch == 75 ? 64 : 96;
    if (arch == 80 || arch == 87)
        return 163;
    return arch >= 90 && arch < 120 ? 227 : 99;
}

static bool cuda_describe_arch(const char *arch, device_info *info) {
    if (!string_starts_with(arch, "sm_") || !isdigit((unsigned char)arch[3]))
        return false;
    char *suffix = NULL;
    long number = strtol(arch + 3, &suffix, 10);
    if (number < 10 || number > 999 ||
        (*suffix && !string_equal(suffix, "a") && !string_equal(suffix, "f")))
        return false;
    *info = stream_typical_device(&cuda_backend, arch);
    info->dialect_target = LANGUAGE_CUDA;
    info->has_f16 = number >= 53;
    info->has_matrix_units = number >= 80;
    info->has_tensor_maps = number >= 90;
    info->max_shared = shared_kib(number) << 10;
    choose_compiler(info);
    return true;
}

static bool cuda_compile(const device_info *target, const kernel_source *source,
                         function_info *info, text *log, tl_error *err) {
    return stream_compile(&VENDOR, target, source, info, log, err);
}

static void cuda_unpin_cache(device *dev) {
    (void)dev;
    if (cuda.reset_persisting) /* it fails on cards that cannot pin */
        cuda.reset_persisting();
}

const backend cuda_backend = {
    .name = "cuda",
    .languages = LANGUAGE_BIT(LANGUAGE_PORTABLE) | LANGUAGE_BIT(LANGUAGE_CUDA) |
                 LANGUAGE_BIT(LANGUAGE_HIP) | LANGUAGE_BIT(LANGUAGE_PTX) |
                 LANGUAGE_BIT(LANGUAGE_CUBIN) | PLAIN_HOST_LANGUAGES |
                 LANGUAGE_BIT(LANGUAGE_PYTHON) | LANGUAGE_BIT(LANGUAGE_CUDA_HOST) |
                 LANGUAGE_BIT(LANGUAGE_FUTHARK),
    .enumerate = cuda_enumerate,
    .open = cuda_open,
    STREAM_BACKEND_MEMBERS,
    .unpin_cache = cuda_unpin_cache,
    .describe_arch = cuda_describe_arch,
    .compile = cuda_compile,
    .advise = cuda_advise,
    .sanitizer = &cuda_sanitizer,
    .profiler = &cuda_profiler,
};
