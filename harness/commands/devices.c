#include "harness/commands/devices.h"

#include "harness/commands/chosen_devices.h"

static device_inventory take_inventory(arena *pool, const device_set *devices) {
    device_inventory all = {
        .present_count = devices->runners.count,
        .absent_count = devices->absent.count,
        .present = arena_alloc(pool, devices->runners.count, sizeof(present_device)),
        .absent = arena_alloc(pool, devices->absent.count, sizeof(absent_device))};
    for (size_t i = 0; i < all.present_count; i++) {
        const runner *on = devices->runners.items[i];
        all.present[i] = (present_device){arena_string(pool, on->id), on->info};
    }
    for (size_t i = 0; i < all.absent_count; i++) {
        const absence *a = &devices->absent.items[i];
        all.absent[i] =
            (absent_device){arena_string(pool, a->name), arena_string(pool, a->why.message)};
    }
    return all;
}

command_outcome command_devices(const devices_request *request) {
    command_outcome out = outcome_new(&request->common);
    device_choice choice;
    device_set devices;
    tl_error err;
    if (!destinations_check(&out.places, &err) ||
        !devices_choose(&out.pool, &request->where, &choice, &err)) {
        outcome_fail(&out, EXIT_USAGE, &err);
        return out;
    }
    choice.adds_simulator = !choice.automatic && !choice.backends.count && !choice.devices.count;
    devices_open(&request->common, &choice, &devices);
    bool lacks_named = (choice.backends.count || choice.devices.count) && devices.absent.count;
    out.kind = OUTCOME_INVENTORY;
    out.inventory = take_inventory(&out.pool, &devices);
    out.exit_code = !devices.runners.count || lacks_named ? EXIT_NOT_RUN : EXIT_PASSED;
    device_set_close(&devices);
    return out;
}
