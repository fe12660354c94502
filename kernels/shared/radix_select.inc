/* Finds where a row's weights, summed from its largest value down, reach some amount. A group of WG
 * threads, at least 32, settles one digit of the key in each pass. A thread has its own bins, so
 * that no atomics are needed and no crowd of equal values can overflow anything. */
#pragma once

#include "chunks.inc"
#include "order.inc"

#define BIN_PITCH (WG + 1)
#define BIN_COUNT (16 * BIN_PITCH)

/* Runs `statement` for each `v` of a thread's part of a row, and for some more that are -INFINITY. */
#define IN_FLIGHT (ALIGNED != 0 && WG > 32 ? 4 : 1)
#define EACH_VALUE(b, first, count, statement) \
    for (int turn = 0; turn < cdiv(count, IN_FLIGHT * WG * CHUNK); turn++) { \
        chunk held[IN_FLIGHT]; \
        EACH(j, IN_FLIGHT) { \
            int col = ((turn * IN_FLIGHT + j) * WG + local_id(0)) * CHUNK; \
            held[j] = LOAD_IN_ROW(b, first, col, count, -INFINITY); \
        } \
        EACH(j, IN_FLIGHT) EACH(i, CHUNK) { \
            float v = element_of(held[j], i); \
            statement; \
        } \
    }

/* Of the `count` elements of `b` from `first` on, each `v` weighs `weight`, and some weigh over 0.
 * Sets `found` to the short key at which the sum reaches `wanted`, or else to the last with any
 * weight, and takes the weight of all larger keys off `wanted`. The kernel has
 * `shared float bins[BIN_COUNT]`, and all of its threads come here together. */
#define RADIX_SELECT(b, first, count, weight, wanted, found) \
    found = 0u; \
    for (int shift = KEY_BITS - 4; shift >= 0; shift -= 4) { \
        for (int digit = 0; digit < 16; digit++) \
            bins[digit * BIN_PITCH + local_id(0)] = 0.0f; \
        EACH_VALUE(b, first, count, \
                   if (short_key(v) >> shift >> 4 == found) \
                       bins[int(short_key(v) >> shift & 15u) * BIN_PITCH + local_id(0)] += weight) \
        barrier(); \
        int own_bin = local_id(0) / (WG / 16) * BIN_PITCH, member = local_id(0) % (WG / 16); \
        float in_bin = 0.0f; \
        EACH(i, 16) in_bin += bins[own_bin + i * (WG / 16) + member]; \
        in_bin = team_sum(in_bin, WG / 16); \
        if (member == 0) \
            bins[own_bin + WG] = in_bin; \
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
