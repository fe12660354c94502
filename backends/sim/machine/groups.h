/* Making the clusters of groups that a launch runs. */
#pragma once

#include "backends/sim/machine/state.h"

cluster *cluster_new(machine *m);
/* Readies it, again, to run as the cluster with this number in the grid. */
void cluster_start(machine *m, cluster *c, uint64_t number);
void cluster_free(machine *m, cluster *c);
