/* An offset in 32 bits overflows only at the far end of a vast tensor, and the simulator runs only
 * the first and last groups of such a case. So the indices that those groups use must lead there.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Over 2 GiB in f32. */
static inline bool is_vast(int64_t elements) {
    return elements > 1 << 29;
}

/* Whether the first or the last groups are likely to use element `index` of `count` indices. */
static inline bool is_near_an_end(int64_t index, int64_t count) {
    enum { NEAR = 4 };
    return index < NEAR || index >= count - NEAR;
}
