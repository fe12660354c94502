/* Batches that take much longer than most, and keep coming: a kernel that repacks or collects now
 * and then. A median leaves that work out. See "Shortcuts" in docs/timing.md. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t count;
    size_t calm_since; /* the batches after the last one */
    double share_ns;   /* what they add to the average launch; 0 unless that is sure, and matters */
} spikes;

/* For each of `count` batches, at least 1, these have the time of a launch, and how long its
 * threads waited for a core meanwhile. */
spikes spikes_find(const double *ns, const double *waited_ns, size_t count);
/* Whether there are some, and further batches could still show that they recur. */
bool spikes_are_undecided(spikes found);
