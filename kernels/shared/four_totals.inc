/* Adds up a real4 over a group of WG threads, a multiple of 16, and gives lane i of the sum to thread
 * i as `total`. The kernel declares `shared real4 partial[WG + 16]`. */
#pragma once

#include "vectors.inc"

#define TOTAL_FOUR(sums, total) \
    partial[local_id(0)] = sums; \
    barrier(); \
    real4 gathered = splat(0.0f); \
    if (local_id(0) < 16) { \
        for (int other = local_id(0); other < WG; other += 16) \
            gathered += partial[other]; \
        partial[WG + local_id(0)] = gathered; \
    } \
    barrier(); \
    real total = 0.0f; \
    for (int other = 0; other < (local_id(0) < 4 ? 16 : 0); other++) \
        total += lane_of(partial[WG + other], local_id(0));
