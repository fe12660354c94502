/* The cards that `explain` knows, and how many groups each holds at once. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* A unit is NVIDIA's multiprocessor, or AMD's compute unit or workgroup processor. It has four
 * schedulers, each with registers of its own. */
typedef struct {
    const char *name, *arch;
    int64_t units, lanes;
    int64_t most_subgroups, most_groups; /* in a unit */
    int64_t registers, register_step;    /* for each lane of a scheduler */
    int64_t shared_kib, reserved_bytes;  /* of a unit, and what each group needs beside its own */
    double memory_bytes, f64_lanes;      /* that a unit gets through in a cycle */
} card;

/* The first is the default. A NULL name ends them. */
extern const card CARDS[];

/* By its name or its architecture. */
const card *card_find(const char *name, tl_error *err);

typedef enum {
    LIMITED_BY_THREADS,
    LIMITED_BY_GROUPS,
    LIMITED_BY_REGISTERS,
    LIMITED_BY_SHARED,
    LIMIT_COUNT
} occupancy_limit;

typedef struct {
    int64_t groups, subgroups; /* in a unit at once; 0 if a group does not fit */
    occupancy_limit limit;
} occupancy;

/* For a group of so many threads. `registers` is negative if it is unknown. */
occupancy card_occupancy(const card *c, int64_t threads, int64_t registers, int64_t shared_bytes);
