#include "harness/commands/chosen_devices.h"

static string_list copy_names(arena *pool, const string_list *names) {
    string_list copy = {.items = arena_alloc(pool, names->count, sizeof(const char *))};
    for (; copy.count < names->count; copy.count++)
        copy.items[copy.count] = arena_string(pool, names->items[copy.count]);
    return copy;
}

bool devices_choose(arena *pool, const device_request *wanted, device_choice *out, tl_error *err) {
    *out = (device_choice){.backends = copy_names(pool, &wanted->backends),
                           .devices = copy_names(pool, &wanted->devices),
                           .automatic = wanted->automatic};
    return device_choice_check(pool, out, err);
}

void devices_open(const common_request *common, const device_choice *choice, device_set *out) {
    device_set_open(choice, out);
    if (out->fell_back)
        request_warn(common, "warning: no GPU backend is available, so this runs on cpu; "
                             "`tlbench doctor` says why");
}
