/* Counting what each instruction of a batch does. A machine has a tally only if its terms ask for
 * counts. */
#pragma once

#include "backends/sim/machine/state.h"
#include "base/counts.h"

typedef struct {
#define X(type, name, use) type name;
    EACH_COUNT(X)
#undef X
} counts;

/* The access that has wasted the most. */
typedef struct {
    const char *array;     /* or NULL */
    int64_t waste, stride; /* the stride is in bytes, between the first lanes that differ */
    bool is_known;
} worst_access;

/* One instruction in one launch. */
typedef struct {
    counts did;
    worst_access global, shared;
    /* The most atomics on an address that only one group uses. More groups would not add to it. */
    int64_t own_queue;
} site;

/* A buffer's plain accesses. What several lanes of a request share counts once. */
typedef struct {
    const char *name;
    int64_t bytes, read_bytes, written_bytes, ideal_sectors;
    const site *busiest;
} buffer_use;

typedef struct {
    const program *program;
    const function_info *info;
    bool has_unoptimised_arrays; /* see front_end */
    int64_t threads, shared_bytes;
    uint64_t groups, groups_run;
    site *sites;         /* by position */
    buffer_use *buffers; /* by window */
    size_t buffer_count;
} launch_tally;

typedef struct {
    int64_t count;
    uint32_t first_group;
    bool is_common; /* to several groups */
} atomic_target;

typedef struct {
    uint32_t at[WIDEST_SUBGROUP]; /* the branch at which each lane last parted from others */
} partings;

struct tally {
    arena pool;
    ARRAY(launch_tally) launches;
    size_t kept; /* those of earlier batches, which no further attempt replaces */
    /* Of the launch in progress. The maps give positions in the arrays, from 1. */
    number_map target_of_address, partings_of_subgroup;
    ARRAY(atomic_target) targets;
    ARRAY(partings) parted;
};

static inline launch_tally *tally_launch(const tally *t) {
    return &t->launches.items[t->launches.count - 1];
}

/* These two go around machine_launch. */
void tally_begin_launch(machine *m, const grid *launched, const function_info *info,
                        bool has_unoptimised_arrays);
void tally_end_launch(machine *m);
/* `lanes` have come through the `count` instructions that end with `last`, whose guard lets only
 * `active` take part. */
void tally_steps(const subgroup *s, const instruction *last, uint64_t count, uint64_t lanes,
                 uint64_t active);
void tally_free(tally *t);
