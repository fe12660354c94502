/* The barriers of a group and of a cluster. */
#pragma once

#include "backends/sim/machine/state.h"

/* The `operation` of RUN_BARRIER. Its sources are the barrier's number, how many threads it waits
 * for (0: all) and a vote; its `flags` are the kinds of memory that it orders. */
typedef enum {
    BARRIER_WAIT,
    BARRIER_ARRIVE,
    BARRIER_COUNT_VOTES,
    BARRIER_ALL_VOTE,
    BARRIER_ANY_VOTES,
    /* Of a compiler that never copies a barrier, so that two on one line are two in the source. */
    BARRIER_WAIT_AT_THIS
} barrier_operation;

/* Puts the lanes on a path: one that waits, or for BARRIER_ARRIVE one that is ready. */
bool barrier_arrive(subgroup *s, const instruction *in, uint64_t lanes);
/* Opens the barriers that waited only for threads which have now ended. */
void barriers_after_exit(group *g);
/* Reports threads that wait in vain. */
bool barrier_fault(subgroup *s, const path *waiting);

subgroup_function cluster_arrive;
/* Whether the cluster's barrier has opened for these lanes. */
bool cluster_lets_pass(subgroup *s, uint64_t lanes);
