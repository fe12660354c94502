#include "tests/unit/support/shader_rig.h"

#include <string.h>

device *rig_open(const backend *api, bool sanitize) {
    static device_info devices[MAX_DEVICES];
    open_options options = {.sanitize = sanitize};
    size_t count = 0;
    tl_error err = {.message = "it has no software device"};
    device *dev = NULL;
    if (api->enumerate(&options, devices, &count, &err))
        for (size_t i = 0; i < count && !dev; i++)
            dev = devices[i].emulated ? api->open((int)i, &options, &err) : NULL;
    if (!dev)
        print_error("%s: %s\n", api->name, err.message);
    return dev;
}

int rig_open_vulkan(void **state) {
    return (*state = rig_open(&vulkan_backend, false)) ? 0 : -1;
}

int rig_open_opengl(void **state) {
    return (*state = rig_open(&opengl_backend, false)) ? 0 : -1;
}

int rig_open_simulator(void **state) {
    return (*state = rig_open(&sim_backend, false)) ? 0 : -1;
}

int rig_close(void **state) {
    device *dev = *state;
    if (dev)
        dev->api->close(dev);
    return 0;
}

kernel_source rig_source(const char *code) {
    return (kernel_source){.language = LANGUAGE_GLSL,
                           .path = "my.comp",
                           .text = code,
                           .size = strlen(code),
                           .cacheable = true};
}

static bool launch_once(device *dev, launch call, launch_arg *output, rig_outcome *outcome,
                        tl_error *err) {
    buffer_range range = {dev->api->allocate(dev, sizeof(outcome->y), err), 0, sizeof(outcome->y)};
    *output = (launch_arg){.kind = ARG_BUFFER, .range = range};
    memcpy(call.local, outcome->info.local, sizeof(call.local));
    command commands[] = {{.kind = COMMAND_FILL, .fill = {range, 0}},
                          {.kind = COMMAND_LAUNCH, .launch = call}};
    batch work = {.commands = commands, .count = COUNT_OF(commands), .first_timed = 1};
    bool ok = range.buffer && dev->api->run(dev, &work, &outcome->batch, err) &&
              dev->api->read(dev, range, outcome->y, err);
    dev->api->release(dev, range.buffer);
    return ok;
}

rig_outcome rig_run(device *dev, kernel_source source, const launch_arg *args, size_t count) {
    rig_outcome outcome = {0};
    launch_arg all[MAX_ARGS];
    text log = {0};
    tl_error err;
    for (size_t i = 0; i < count; i++)
        all[i + 1] = args[i];
    launch call = {.function = device_build(dev, &source, &outcome.info, &log, &err),
                   .groups = {1, 1, 1},
                   .args = all,
                   .arg_count = count + 1};
    if (!call.function || !launch_once(dev, call, &all[0], &outcome, &err))
        fail_msg("%s: %s\n%s", dev->api->name, err.message, text_string(&log));
    dev->api->unload(dev, call.function);
    text_free(&log);
    return outcome;
}

void rig_expect_error(device *dev, kernel_source source, error_kind kind, const char *words) {
    function_info info;
    text log = {0};
    tl_error err = {.message = "it was built"};
    if (device_build(dev, &source, &info, &log, &err) || err.kind != kind ||
        !strstr(err.message, words))
        fail_msg("%s: wanted kind %d and '%s', got kind %d: %s\n%s", dev->api->name, kind, words,
                 err.kind, err.message, text_string(&log));
    text_free(&log);
}
