/* Running a plan's tasks for the simulator, on all cores and beside the real devices. Which cases
 * run, and the order of their results, do not depend on the number of cores or on chance. */
#pragma once

#include "harness/engine/session.h"

typedef struct simulation simulation;

/* Takes the simulated tasks of the items from `first` on, whose positions start at the session's.
 * None of them is begun after `deadline_ns`, unless that is 0. NULL if there are none. */
simulation *simulation_new(session *s, const plan *p, size_t first, double deadline_ns);
/* Has threads of its own work on them, which leave the session alone. These two accept NULL. */
void simulation_start(simulation *work);
/* Starts it if need be, records the results as they come, and frees it. */
void simulation_finish(simulation *work);
