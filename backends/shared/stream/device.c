/* Finding and opening devices, and loading code into them. */
#include "backends/shared/stream/stream.h"
#include "source/lexer.h"

#include <stdlib.h>
#include <string.h>

bool stream_check(const stream_vendor *vendor, int status, error_kind kind, const char *action,
                  tl_error *err) {
    if (!status)
        return true;
    char reason[256];
    vendor->explain(status, reason, sizeof(reason));
    bool no_room = status == STATUS_OUT_OF_MEMORY || status == STATUS_OUT_OF_RESOURCES;
    if (no_room && kind != ERROR_UNAVAILABLE && kind != ERROR_LOST)
        kind = ERROR_UNSUPPORTED;
    else if (status >= STATUS_ILLEGAL_ADDRESS && status <= STATUS_LAUNCH_FAILED)
        kind = ERROR_LOST;
    error_record(err, kind, "%s: %s", action, reason);
    err->by_watchdog = status == STATUS_LAUNCH_TIMEOUT;
    return false;
}

device_info stream_typical_device(const backend *api, const char *arch) {
    const int64_t memory = (int64_t)16 << 30;
    device_info info = {
        .languages = api->languages,
        .has_f16 = true,
        .has_f64 = true,
        .has_narrow_storage = true,
        .has_subgroup_ops = true,
        .has_pointers = true,
        .subgroup_size = 32,
        .compute_units = 64,
        .max_local = 1024,
        .max_local_size = {1024, 1024, 64},
        .max_groups = {INT32_MAX, 65535, 65535},
        .max_range = memory,
        .max_buffer = memory,
        .memory = memory,
        .offset_align = 1,
    };
    string_copy(info.backend, sizeof(info.backend), api->name);
    string_copy(info.name, sizeof(info.name), arch);
    string_copy(info.arch, sizeof(info.arch), arch);
    return info;
}

static bool describe(stream_device *dev, int index, tl_error *err) {
    const stream_vendor *vendor = dev->vendor;
    const stream_api *api = vendor->api;
    device_info *info = &dev->base.info;
    int values[ATTRIBUTE_COUNT] = {0};
    size_t memory = 0;
    *info = stream_typical_device(vendor->backend, "");
    int status = api->device_get(&dev->id, index);
    if (!status)
        status = api->device_name(info->name, sizeof(info->name) - 1, dev->id);
    if (!status)
        status = api->device_memory(&memory, dev->id);
    for (int i = 0; i < ATTRIBUTE_COUNT && !status; i++)
        status = api->device_attribute(&values[i], vendor->attributes[i], dev->id);
    dev->launches_cooperatively = values[ATTRIBUTE_COOPERATIVE];
    info->index = index;
    info->subgroup_size = values[ATTRIBUTE_WARP_SIZE];
    info->compute_units = MAX(values[ATTRIBUTE_UNITS], 1);
    info->max_shared = values[ATTRIBUTE_MAX_SHARED];
    info->max_local = values[ATTRIBUTE_MAX_THREADS];
    info->cache = values[ATTRIBUTE_CACHE];
    info->max_range = info->max_buffer = info->memory = (int64_t)memory;
    for (int axis = 0; axis < 3; axis++) {
        int groups = values[ATTRIBUTE_GRID_X + axis];
        info->max_local_size[axis] = values[ATTRIBUTE_BLOCK_X + axis];
        info->max_groups[axis] = groups > 0 ? groups : INT32_MAX; /* HIP may give UINT32_MAX */
    }
    if (!status)
        status = vendor->describe(dev->id, info);
    return stream_check(vendor, status, ERROR_UNAVAILABLE, "cannot query the device", err);
}

static bool count_devices(const stream_vendor *vendor, int *count, tl_error *err) {
    if (!vendor->load(err))
        return false;
    int status = vendor->api->init(0);
    if (!status)
        status = vendor->api->device_count(count);
    if (status == STATUS_NO_DEVICE || status == STATUS_INVALID_DEVICE || (!status && *count < 1))
        return error_set_kind(err, ERROR_UNAVAILABLE, "the driver finds no device");
    if (stream_check(vendor, status, ERROR_UNAVAILABLE, "the driver does not start", err))
        return true;
    err->is_installed = true;
    return false;
}

bool stream_enumerate(const stream_vendor *vendor, device_info *devices, size_t *count,
                      tl_error *err) {
    int found = 0;
    if (!count_devices(vendor, &found, err))
        return false;
    *count = (size_t)MIN(found, MAX_DEVICES);
    for (size_t i = 0; i < *count; i++) {
        stream_device listed = {.vendor = vendor};
        if (!describe(&listed, (int)i, err))
            return false;
        devices[i] = listed.base.info;
    }
    return true;
}

/* Without a gate batches still run, only unheld. */
static void create_gate(stream_device *dev) {
    void *memory = NULL;
    if (dev->api->host_allocate(&memory, sizeof(uint64_t), dev->vendor->mapped_flags))
        return;
    memset(memory, 0, sizeof(uint64_t));
    if (dev->api->host_address(&dev->gate_address, memory, 0))
        dev->api->host_release(memory);
    else
        dev->gate = memory;
}

static bool connect_device(stream_device *dev, tl_error *err) {
    int status = dev->vendor->attach(dev);
    dev->attached = !status;
    if (!status)
        status = dev->api->stream_create(&dev->stream, STREAM_NON_BLOCKING);
    gpu_handle *events[] = {&dev->start, &dev->stop, &dev->begun, &dev->all_done};
    for (size_t i = 0; i < COUNT_OF(events) && !status; i++)
        status = dev->api->event_create(events[i], 0);
    if (!status)
        status = dev->api->event_create(&dev->fence, EVENT_UNTIMED);
    if (!status && !dev->sanitize) /* a sanitizer waits for each launch as it is made */
        create_gate(dev);
    return stream_check(dev->vendor, status, ERROR_UNAVAILABLE, "cannot open the device", err);
}

device *stream_open(const stream_vendor *vendor, int index, const open_options *options,
                    tl_error *err) {
    int count = 0;
    if (!count_devices(vendor, &count, err))
        return NULL;
    if (index < 0 || index >= count) {
        error_set_kind(err, ERROR_UNAVAILABLE, "there is no device %s:%d", vendor->backend->name,
                       index);
        return NULL;
    }
    stream_device *dev = xmalloc(sizeof(*dev));
    *dev = (stream_device){.base.api = vendor->backend,
                           .vendor = vendor,
                           .api = vendor->api,
                           .sanitize = options->sanitize};
    if (describe(dev, index, err) && connect_device(dev, err))
        return &dev->base;
    stream_close(&dev->base);
    return NULL;
}

void stream_close(device *handle) {
    stream_device *dev = (stream_device *)handle;
    if (!dev)
        return;
    if (dev->gate)
        dev->api->host_release(dev->gate);
    if (dev->staging)
        dev->api->host_release(dev->staging);
    const gpu_handle events[] = {dev->start, dev->stop, dev->begun, dev->all_done, dev->fence};
    for (size_t i = 0; i < COUNT_OF(events); i++)
        if (events[i])
            dev->api->event_destroy(events[i]);
    if (dev->stream)
        dev->api->stream_destroy(dev->stream);
    if (dev->attached && dev->vendor->detach)
        dev->vendor->detach(dev);
    free(dev);
}

/* Asking about the function also makes a lazy driver load it now, and not inside a batch. */
static bool find_function(stream_device *dev, compiled_kernel *compiled, stream_function *function,
                          tl_error *err) {
    const stream_api *api = dev->api;
    int threads = 0, shared = 0, registers = 0;
    int status = api->module_function(&function->function, function->module, compiled->symbol.data);
    if (!status)
        status = api->function_attribute(&threads, FUNCTION_MAX_THREADS, function->function);
    if (!status)
        status = api->function_attribute(&shared, FUNCTION_SHARED, function->function);
    if (!status)
        status = api->function_attribute(&registers, FUNCTION_REGISTERS, function->function);
    compiled->info.max_local = threads;
    compiled->info.shared_bytes = shared;
    compiled->info.registers = registers;
    return stream_check(dev->vendor, status, ERROR_BUILD, "cannot load the kernel", err);
}

static device_function *build_host(stream_device *dev, const kernel_source *source,
                                   function_info *info, text *log, tl_error *err) {
    arena pool = {0};
    host_tools tools = {0};
    dev->vendor->find_host_tools(&pool, &dev->base.info, source->language, &tools);
    device_function *function = host_build(&dev->base.info, source, &tools, info, log, err);
    arena_free(&pool);
    return function;
}

static bool mentions(const kernel_source *source, const char *word) {
    return memmem(source->text, source->size, word, strlen(word));
}

/* PTX and binaries have it only as a part of mangled names. */
static bool uses_name(const kernel_source *source, const char *name) {
    return source->language == LANGUAGE_PTX || source->language == LANGUAGE_CUBIN
               ? mentions(source, name)
               : code_has_name(source->text, name);
}

/* A kernel may take its grid only to learn its place in it, and then any launch will do. */
static bool choose_launch(const stream_device *dev, const kernel_source *source,
                          stream_function *function, tl_error *err) {
    bool takes_grid = uses_name(source, "this_grid");
    function->cooperative = takes_grid && dev->launches_cooperatively;
    return function->cooperative || !takes_grid || !uses_name(source, "sync") ||
           error_set_kind(err, ERROR_UNSUPPORTED,
                          "the device lacks cooperative launches, which the sync of a grid needs");
}

device_function *stream_build(device *handle, const kernel_source *source, function_info *info,
                              text *log, tl_error *err) {
    stream_device *dev = (stream_device *)handle;
    if (language_is_host(source->language))
        return build_host(dev, source, info, log, err);
    const cxx_request request = {&handle->info, source, .for_device = true,
                                 .line_info = dev->sanitize};
    compiled_kernel compiled = {0};
    stream_function *function = xcalloc(1, sizeof(*function));
    if (cxx_compile(dev->vendor->compiler, &request, &compiled, err) &&
        choose_launch(dev, source, function, err) &&
        dev->vendor->load_module(dev, &compiled, &function->module, err) &&
        find_function(dev, &compiled, function, err)) {
        *info = compiled.info;
        info->may_pin_cache = mentions(source, "evict_last") || mentions(source, "access_property");
        function->image = compiled.binary;
        compiled.binary = (text){0};
    } else {
        stream_unload(handle, (device_function *)function);
        function = NULL;
    }
    text_append(log, text_string(&compiled.log));
    compiled_kernel_free(&compiled);
    return (device_function *)function;
}

bool stream_compile(const stream_vendor *vendor, const device_info *target,
                    const kernel_source *source, function_info *info, text *log, tl_error *err) {
    if (!language_is_host(source->language))
        return cxx_compile_only(vendor->compiler, target, source, info, log, err);
    if (source->language == LANGUAGE_PYTHON || language_is_binary(source->language))
        return error_set_kind(err, ERROR_UNAVAILABLE, "there is nothing to compile in %s%s",
                              source->path,
                              source->language == LANGUAGE_PYTHON
                                  ? "; Triton compiles as it runs, so give --arch alone"
                                  : "");
    arena pool = {0};
    host_tools tools = {0};
    vendor->find_host_tools(&pool, target, source->language, &tools);
    bool ok = host_compile(target, source, &tools, info, log, err);
    arena_free(&pool);
    return ok;
}

void stream_unload(device *dev, device_function *handle) {
    stream_function *function = (stream_function *)handle;
    if (!function)
        return;
    if (function->module)
        ((stream_device *)dev)->api->module_unload(function->module);
    text_free(&function->image);
    free(function);
}
