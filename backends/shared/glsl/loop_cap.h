/* Mesa's software drivers of the 22.3 era give an invocation one budget for all of its loops, and
 * once it is spent they silently leave every loop after one pass.
 *
 * On such a device every shader is watched. After its main has returned, it runs
 *
 *     uint count = 0;
 *     while (count < watch.trips) count++;
 *     if (count != watch.trips) watch.mark = count + 1;
 *
 * which can leave a mark only if the budget is gone. The test is `!=` because the compiler knows
 * that `<` is false there. The same code round an empty main measures the budget. */
#pragma once

#include "backends/backend.h"

/* The buffer that the watch uses, mapped by the host. */
typedef struct {
    uint32_t trips, mark;
} loop_watch;

/* More than the one pass that a spent loop makes and the one that a compiler may peel off. */
enum { LOOP_WATCH_TRIPS = 3 };

/* Sets `dev->info.loop_cap`, from the cache or by running `empty`, a shader that does nothing.
 * The device must watch its shaders during this call, and afterwards if there is a cap. */
bool loop_cap_measure(device *dev, const kernel_source *empty, volatile loop_watch *watch,
                      tl_error *err);
/* Call this before each batch. `watch` may be NULL. */
static inline void loop_watch_reset(volatile loop_watch *watch, const device *dev) {
    if (!watch)
        return;
    watch->trips = dev->loops_to_spare > LOOP_WATCH_TRIPS ? dev->loops_to_spare : LOOP_WATCH_TRIPS;
    watch->mark = 0;
}
/* For a device that watches. A shader without loops is spared the cost, except for the probe. */
static inline bool loop_cap_needs_watch(const device *dev, bool has_loops) {
    return has_loops || !dev->info.loop_cap;
}
