/* Opening and closing a WebGPU device, and the backend's table. */
#include "backends/webgpu/device.h"

#include "backends/shared/glsl/compiler.h"
#include "backends/shared/glsl/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool create_buffers(webgpu_device *dev, tl_error *err) {
    if (!(dev->staging = webgpu_buffer_create(dev, STAGING_BYTES,
                                              WGPU_USE_MAP_READ | WGPU_USE_COPY_TO, err)) ||
        !(dev->watched = webgpu_buffer_create(dev, sizeof(loop_watch), TENSOR_USAGE, err)))
        return false;
    for (size_t i = 0; i < COUNT_OF(dev->placeholders); i++) {
        dev->placeholders[i] = webgpu_buffer_create(dev, PLACEHOLDER_BYTES, TENSOR_USAGE, err);
        buffer_range all = {(device_buffer *)dev->placeholders[i], 0, PLACEHOLDER_BYTES};
        if (!all.buffer ||
            !webgpu_run_untimed(&dev->base,
                                (command){COMMAND_FILL, .fill = {all, PLACEHOLDER_WORD}}, err))
            return false;
    }
    return true;
}

static bool create_clock(webgpu_device *dev, const open_options *options, tl_error *err) {
    if (!wgpu_card_has(&dev->card, WGPU_FEATURE_TIMESTAMPS))
        return !options->timed ||
               error_set_kind(err, ERROR_UNAVAILABLE,
                              "the adapter has no timestamps, so it can only check kernels");
    dev->timestamps = wgpu.DeviceCreateQuerySet(
        dev->context.device, &(wgpu_queries_descriptor){.type = WGPU_QUERY_TIMESTAMP, .count = 2});
    dev->ticks = webgpu_buffer_create(dev, 2 * sizeof(uint64_t),
                                      WGPU_USE_QUERY_RESULTS | WGPU_USE_COPY_FROM, err);
    return dev->ticks != NULL;
}

static bool find_loop_cap(webgpu_device *dev, tl_error *err) {
    static const char EMPTY[] = "@compute @workgroup_size(1) fn main() {}";
    kernel_source empty = {
        .language = LANGUAGE_WGSL, .path = "probe", .text = EMPTY, .size = strlen(EMPTY)};
    dev->watches_loops = dev->base.info.emulated;
    bool ok = !dev->watches_loops || loop_cap_measure(&dev->base, &empty, &dev->watch, err);
    dev->watches_loops = dev->base.info.loop_cap != 0;
    return ok;
}

static void webgpu_close(device *base) {
    webgpu_device *dev = (webgpu_device *)base;
    if (!dev)
        return;
    const wgpu_buffer buffers[] = {dev->staging,  dev->placeholders[0], dev->placeholders[1],
                                   dev->uniforms, dev->ticks,           dev->watched};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        webgpu_buffer_release(buffers[i]);
    if (dev->timestamps)
        wgpu.QuerySetRelease(dev->timestamps);
    for (mover_kind kind = 0; kind < MOVER_COUNT; kind++)
        webgpu_unload(base, (device_function *)dev->movers[kind]);
    wgpu_context_close(&dev->context);
    free(dev);
}

static device *webgpu_open(int index, const open_options *options, tl_error *err) {
    webgpu_device *dev = xcalloc(1, sizeof(*dev));
    device_info *info = &dev->base.info;
    dev->base.api = &webgpu_backend;
    if (!webgpu_adapter_get(index, options, &dev->card, info, err) ||
        !wgpu_context_open(&dev->context, &dev->card, err) || !webgpu_movers_create(dev, err) ||
        !create_buffers(dev, err) || !create_clock(dev, options, err) ||
        !webgpu_probe_f16(dev, err) || !find_loop_cap(dev, err)) {
        webgpu_close(&dev->base);
        return NULL;
    }
    tl_error absent; /* WGSL still runs */
    const char *of_dialect = glsl_compiler_name(&absent);
    snprintf(info->compiler, sizeof(info->compiler), "%s%s%s", wgpu_version(),
             of_dialect ? ", " : "", of_dialect ? of_dialect : "");
    return &dev->base;
}

static device_buffer *webgpu_allocate(device *base, size_t bytes, tl_error *err) {
    return (device_buffer *)webgpu_buffer_create((webgpu_device *)base, bytes, TENSOR_USAGE, err);
}

static void webgpu_release(device *base, device_buffer *buffer) {
    (void)base;
    webgpu_buffer_release((wgpu_buffer)buffer);
}

static device_function *webgpu_build(device *base, const kernel_source *source, function_info *info,
                                     text *log, tl_error *err) {
    webgpu_device *dev = (webgpu_device *)base;
    webgpu_function *function = xcalloc(1, sizeof(*function));
    /* lavapipe compiles at the first dispatch, and one of no groups makes that part of the build.
     */
    command empty = {COMMAND_LAUNCH, .launch = {.function = (device_function *)function}};
    info->watches_loops = dev->watches_loops;
    if ((source->language == LANGUAGE_WGSL ? webgpu_build_wgsl : webgpu_build_dialect)(
            dev, source, function, info, log, err) &&
        (!base->info.compiles_at_launch || webgpu_run_untimed(base, empty, err)))
        return (device_function *)function;
    webgpu_unload(base, (device_function *)function);
    return NULL;
}

static void webgpu_advise(const tl_error *problem, text *advice) {
    tl_error missing;
    if (problem && wgpu_load(&missing))
        text_append(advice, "WebGPU runs on Vulkan, so follow the advice for vulkan\n");
    else if (problem)
        text_append(advice, "run `tlbench-install webgpu`\n");
}

const backend webgpu_backend = {
    .name = "webgpu",
    .languages = WEBGPU_LANGUAGES,
    .is_layer = true,
    .enumerate = webgpu_enumerate,
    .open = webgpu_open,
    .close = webgpu_close,
    .allocate = webgpu_allocate,
    .release = webgpu_release,
    .write = webgpu_write,
    .read = webgpu_read,
    .build = webgpu_build,
    .unload = webgpu_unload,
    .run = webgpu_run,
    .advise = webgpu_advise,
};
