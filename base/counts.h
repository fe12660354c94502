/* What the simulator counts for each line of a kernel, and what a card's profiler measures.
 * docs/explain.md says what each means. */
#pragma once

#include "base/memory.h"

#include <stdint.h>

enum { SECTOR_BYTES = 32 };

/* Rows as harness/model/record.h takes them. */
#define EACH_COUNT(X)                                                                              \
    X(int64_t, instructions, SPARSE)                                                               \
    X(int64_t, global_requests, SPARSE)                                                            \
    X(int64_t, global_sectors, SPARSE)                                                             \
    X(int64_t, ideal_sectors, SPARSE)                                                              \
    X(int64_t, bulk_sectors, SPARSE)                                                               \
    X(int64_t, shared_requests, SPARSE)                                                            \
    X(int64_t, shared_wavefronts, SPARSE)                                                          \
    X(int64_t, bank_conflicts, SPARSE)                                                             \
    X(int64_t, private_sectors, SPARSE)                                                            \
    X(int64_t, branches, SPARSE)                                                                   \
    X(int64_t, divergent_branches, SPARSE)                                                         \
    X(int64_t, idle_lanes, SPARSE)                                                                 \
    X(int64_t, atomics, SPARSE)                                                                    \
    X(int64_t, atomic_conflicts, SPARSE)                                                           \
    X(int64_t, atomic_queue, SPARSE)                                                               \
    X(int64_t, barriers, SPARSE)                                                                   \
    X(int64_t, divisions, SPARSE)                                                                  \
    X(int64_t, special_functions, SPARSE)                                                          \
    X(int64_t, f64_instructions, SPARSE)                                                           \
    X(int64_t, matrix_instructions, SPARSE)

/* A figure that the profiler has not given is NAN. */
#define EACH_MEASURE(X)                                                                            \
    X(ns)                                                                                          \
    X(instructions)                                                                                \
    X(global_sectors)                                                                              \
    X(shared_wavefronts)                                                                           \
    X(bank_conflicts)                                                                              \
    X(memory_bytes)                                                                                \
    X(registers)                                                                                   \
    X(occupancy)

typedef struct {
    const char *entry;
#define X(name) double name;
    EACH_MEASURE(X)
#undef X
} profiled_launch;

typedef ARRAY(profiled_launch) profiled_launches;
