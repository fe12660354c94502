/* Finds where a row's weights, summed from its largest value down, reach some amount. A group of WG
 * threads, at least 16, settles one digit of the key in each pass. A thread has its own bins, so
 * that no atomics are needed and no crowd of equal values can overflow anything. */
#pragma once

#include "order.inc"

#define BIN_PITCH (WG + 1)
#define BIN_COUNT (16 * BIN_PITCH)

/* Of the `count` elements of `b` from `first` on, each `v` weighs `weight`, and some weigh over 0.
 * Sets `found` to the short key at which the sum reaches `wanted`, or else to the last with any
 * weight, and takes the weight of all larger keys off `wanted`. The kernel has
 * `shared float bins[BIN_COUNT]`, and all of its threads come here together. */
#define RADIX_SELECT(b, first, count, weight, wanted, found) \
    found = 0u; \
    for (int shift = KEY_BITS - 4; shift >= 0; shift -= 4) { \
        for (int digit = 0; digit < 16; digit++) \
            bins[digit * BIN_PITCH + local_id(0)] = 0.0f; \
        for (int at = local_id(0); at < count; at += WG) { \
            float v = load(b, first + at); \
            uint leading = short_key(v) >> shift; \
            if (leading >> 4 == found) \
                bins[int(leading & 15u) * BIN_PITCH + local_id(0)] += weight; \
        } \
        barrier(); \
        float in_bin = 0.0f; \
        for (int at = 0; at < (local_id(0) < 16 ? WG : 0); at++) \
            in_bin += bins[local_id(0) * BIN_PITCH + at]; \
        if (local_id(0) < 16) \
            bins[local_id(0) * BIN_PITCH + WG] = in_bin; \
        barrier(); \
        int chosen = 0; \
        float passed = 0.0f, above = 0.0f; \
        for (int digit = 15; digit >= 0; digit--) { \
            float here = bins[digit * BIN_PITCH + WG]; \
            bool is_taken = here > 0.0f && (passed < wanted || passed == 0.0f); \
            chosen = is_taken ? digit : chosen; \
            above = is_taken ? passed : above; \
            passed += here; \
        } \
        wanted -= above; \
        found = found << 4 | uint(chosen); \
    }
