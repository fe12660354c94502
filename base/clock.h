#pragma once

#include <time.h>

static inline double clock_read_ns(clockid_t which) {
    struct timespec now;
    clock_gettime(which, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Nanoseconds on a monotonic clock. */
static inline double clock_ns(void) {
    return clock_read_ns(CLOCK_MONOTONIC);
}

/* The processor time of all of this process's threads. */
static inline double clock_cpu_ns(void) {
    return clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
}
