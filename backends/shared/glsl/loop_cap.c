#include "backends/shared/glsl/loop_cap.h"

#include "base/cache.h"

enum { PROBE_TRIPS = 1 << 21 };

static bool run_probe(device *dev, const kernel_source *empty, volatile loop_watch *watch,
                      tl_error *err) {
    function_info info = function_info_unknown();
    text log = {0};
    device_function *function = dev->api->build(dev, empty, &info, &log, err);
    text_free(&log);
    if (!function)
        return false;
    command once = {.kind = COMMAND_LAUNCH,
                    .launch = {.function = function, .groups = {1, 1, 1}, .local = {1, 1, 1}}};
    batch_result result;
    dev->loops_to_spare = PROBE_TRIPS;
    bool ran = dev->api->run(dev, &(batch){.commands = &once, .count = 1}, &result, err);
    dev->loops_to_spare = 0;
    dev->api->unload(dev, function);
    dev->info.loop_cap = ran && result.cut_short ? MAX(watch->mark - 1, 1) : 0;
    return ran;
}

bool loop_cap_measure(device *dev, const kernel_source *empty, volatile loop_watch *watch,
                      tl_error *err) {
    device_info *info = &dev->info;
    digest key = {0};
    digest_add_string(&key, info->backend);
    digest_add_string(&key, info->name);
    digest_add_string(&key, info->driver);
    bool known = cache_get_value("loop-cap", key, &info->loop_cap, sizeof(info->loop_cap));
    if (!known && !run_probe(dev, empty, watch, err))
        return error_prefix(err, "probing for a loop cap");
    if (!known)
        cache_put("loop-cap", key, &info->loop_cap, sizeof(info->loop_cap));
    loop_watch_reset(watch, dev);
    return true;
}
