/* The backend `sim`: two devices that run GPU kernels on the CPU, and watch all that they do. */
#include "backends/sim/batch.h"
#include "backends/sim/counting/summary.h"
#include "backends/sim/function.h"
#include "backends/sim/languages/registry.h"
#include "backends/sim/triton.h"
#include "base/sparse.h"
#include "base/version.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEVICE_COUNT = 2 };

extern const backend sim_backend;

static void find_languages(device_info *info) {
    text compilers = {0};
    for (const front_end *const *next = FRONT_ENDS; *next; next++) {
        char name[64] = "";
        tl_error ignored;
        if (((*next)->is_for_32_lanes && info->subgroup_size != ROW_LANES) ||
            !(*next)->find(name, sizeof(name), &ignored))
            continue;
        info->languages |= (*next)->languages;
        if ((*next)->cuda_version)
            info->cuda_version = (*next)->cuda_version();
        if (*name && !strstr(text_string(&compilers), name)) {
            text_separate(&compilers, ", ");
            text_append(&compilers, name);
        }
    }
    string_copy(info->compiler, sizeof(info->compiler), text_string(&compilers));
    text_free(&compilers);
    bool has_cuda = info->languages & LANGUAGE_BIT(LANGUAGE_CUDA);
    bool has_opencl = info->languages & LANGUAGE_BIT(LANGUAGE_OPENCL);
    info->dialect_target = has_cuda ? LANGUAGE_CUDA : has_opencl ? LANGUAGE_OPENCL : LANGUAGE_GLSL;
    info->has_matrix_units = has_cuda;
    if (info->languages & LANGUAGE_BIT(info->dialect_target))
        info->languages |= LANGUAGE_BIT(LANGUAGE_PORTABLE);
}

/* The limits are those of an H100 and of an MI200. Buffers take room only where they are used. */
static device_info describe_device(int index, const open_options *options) {
    const int64_t memory = (int64_t)1 << 39;
    device_info info = {
        .backend = "sim",
        .index = index,
        .driver = "tlbench " TLBENCH_VERSION,
        .on_cpu = true,
        .emulated = true,
        .is_simulated = true,
        .has_f16 = true,
        .has_f64 = true,
        .has_narrow_storage = true,
        .has_subgroup_ops = true,
        .has_pointers = true,
        .has_tensor_maps = !index,
        .subgroup_size = ROW_LANES << index,
        .subgroup_sizes = index ? 0 : 8 | 16,
        .compute_units = COMPUTE_UNITS,
        .max_shared = (index ? 64 : 227) << 10,
        .max_local = LARGEST_GROUP,
        .max_local_size = {LARGEST_GROUP, LARGEST_GROUP, index ? LARGEST_GROUP : 64},
        .max_groups = {INT32_MAX, 65535, 65535},
        .max_range = memory,
        .max_buffer = memory,
        .memory = memory,
        .offset_align = 1};
    snprintf(info.name, sizeof(info.name), "simulator, %d lanes", ROW_LANES << index);
    string_copy(info.arch, sizeof(info.arch), index ? "gfx90a" : "sm_90");
    info.languages = index ? 0 : LANGUAGE_BIT(LANGUAGE_PYTHON);
    if (!options->hosts_python)
        find_languages(&info);
    return info;
}

static bool sim_enumerate(const open_options *options, device_info *devices, size_t *count,
                          tl_error *err) {
    (void)err;
    for (*count = 0; *count < DEVICE_COUNT; ++*count)
        devices[*count] = describe_device((int)*count, options);
    return true;
}

static device *sim_open(int index, const open_options *options, tl_error *err) {
    if (index < 0 || index >= DEVICE_COUNT) {
        error_record(err, ERROR_UNAVAILABLE, "there is no device sim:%d", index);
        return NULL;
    }
    sim_device *dev = xcalloc(1, sizeof(*dev));
    dev->base = (device){&sim_backend, .info = describe_device(index, options)};
    return &dev->base;
}

static void sim_close(device *dev) {
    if (!dev)
        return;
    regions_forget(&((sim_device *)dev)->regions, NULL);
    free(((sim_device *)dev)->regions.items);
    free(((sim_device *)dev)->pages.items);
    text_free(&((sim_device *)dev)->subgroup_place);
    text_free(&((sim_device *)dev)->loop_place);
    text_free(&((sim_device *)dev)->contended_place);
    text_free(&((sim_device *)dev)->signal_place);
    text_free(&((sim_device *)dev)->counts);
    free(dev);
}

static device_buffer *sim_allocate(device *dev, size_t bytes, tl_error *err) {
    unsigned char *data = bytes <= (size_t)dev->info.max_buffer ? sparse_try(bytes) : NULL;
    if (!data) {
        error_record(err, ERROR_NO_MEMORY, "out of memory for a buffer of %zu bytes", bytes);
        return NULL;
    }
    device_buffer *buffer = xmalloc(sizeof(*buffer));
    *buffer = (device_buffer){data, bytes, (sim_device *)dev};
    return buffer;
}

static void sim_release(device *dev, device_buffer *buffer) {
    if (!buffer)
        return;
    regions_forget(&((sim_device *)dev)->regions, buffer);
    sparse_free(buffer->data, buffer->bytes);
    free(buffer);
}

static bool sim_write(device *dev, buffer_range to, const void *from, tl_error *err) {
    (void)dev, (void)err;
    if (to.bytes)
        memcpy(to.buffer->data + to.offset, from, to.bytes);
    return true;
}

static bool sim_read(device *dev, buffer_range from, void *to, tl_error *err) {
    (void)dev, (void)err;
    if (from.bytes)
        memcpy(to, from.buffer->data + from.offset, from.bytes);
    return true;
}

static bool sim_write_block(device *dev, buffer_range to, const arg_block *block, tl_error *err) {
    (void)dev, (void)err;
    sim_copy_block(block, to.buffer->data + to.offset);
    return true;
}

static void sim_describe(device *dev, buffer_range data, const buffer_facts *facts) {
    regions_describe(&((sim_device *)dev)->regions, data, facts);
}

static device_function *sim_build(device *dev, const kernel_source *source, function_info *info,
                                  text *log, tl_error *err) {
    return (source->language == LANGUAGE_PYTHON ? triton_build : function_build)(&dev->info, source,
                                                                                 info, log, err);
}

static bool run_batch(device *dev, const batch *work, batch_result *result, tl_error *err) {
    sim_device *own = (sim_device *)dev;
    own->tally = work->simulation.counts ? xcalloc(1, sizeof(tally)) : NULL;
    bool ok = (triton_is_called(work) ? triton_run : sim_run)(dev, work, result, err);
    if (ok && own->tally) {
        text_clear(&own->counts);
        tally_summarise(own->tally, &own->counts);
        result->counts = text_string(&own->counts);
    }
    tally_free(own->tally);
    own->tally = NULL;
    return ok;
}

static void sim_unload(device *dev, device_function *function) {
    (void)dev;
    function_free(function);
}

static void sim_advise(const tl_error *problem, text *advice) {
    (void)problem;
    for (const front_end *const *next = FRONT_ENDS; *next; next++) {
        char name[64];
        tl_error missing;
        if (!(*next)->find(name, sizeof(name), &missing) &&
            !strstr(text_string(advice), missing.message))
            text_printf(advice, "%s\n", missing.message);
    }
}

const backend sim_backend = {
    .name = "sim",
    .languages = LANGUAGE_BIT(LANGUAGE_PORTABLE) | LANGUAGE_BIT(LANGUAGE_CUDA) |
                 LANGUAGE_BIT(LANGUAGE_HIP) | LANGUAGE_BIT(LANGUAGE_OPENCL) |
                 LANGUAGE_BIT(LANGUAGE_GLSL) | LANGUAGE_BIT(LANGUAGE_PTX) |
                 LANGUAGE_BIT(LANGUAGE_SPIRV) | LANGUAGE_BIT(LANGUAGE_PYTHON) |
                 LANGUAGE_BIT(LANGUAGE_METAL) | LANGUAGE_BIT(LANGUAGE_WGSL),
    .enumerate = sim_enumerate,
    .open = sim_open,
    .close = sim_close,
    .allocate = sim_allocate,
    .release = sim_release,
    .write = sim_write,
    .read = sim_read,
    .write_block = sim_write_block,
    .describe = sim_describe,
    .build = sim_build,
    .unload = sim_unload,
    .run = run_batch,
    .advise = sim_advise,
};
