#pragma once

#include <time.h>

/* Nanoseconds on a monotonic clock. */
static inline double clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}
