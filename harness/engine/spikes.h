/* Samples that take several times as long as most, and keep coming: a kernel that repacks or
 * collects now and then. A median would leave that work out. See "Shortcuts" in docs/timing.md. */
#pragma once

#include "harness/model/result.h"

typedef struct {
    size_t count;
    size_t calm_since; /* the samples after the last one */
    double share_ns;   /* what they add to the average launch; 0 unless they have recurred */
} spikes;

/* `own_ns` has each sample of `t` without the time for which it waited for a core. */
spikes spikes_find(const timing *t, const double *own_ns);
/* Whether further samples could still show that they recur. */
bool spikes_are_undecided(spikes found, const timing *t);
