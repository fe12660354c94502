#pragma once

/* Sets `before` to the sum of `own` over the earlier threads. `sums` is a shared array of 2 * WG. */
#define SUM_BEFORE(before, own, sums) \
    { \
        int side = 0; \
        barrier(); \
        sums[(local_id(0) + 1) % WG] = local_id(0) + 1 < WG ? own : own - own; \
        barrier(); \
        before = sums[local_id(0)]; \
        unroll for (int gap = 1; gap < WG; gap *= 4) { \
            unroll for (int i = 1; i < 4; i++) \
                if (local_id(0) >= i * gap) \
                    before += sums[side + local_id(0) - i * gap]; \
            side = WG - side; \
            sums[side + local_id(0)] = before; \
            barrier(); \
        } \
    }
