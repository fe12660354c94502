#pragma once

#include "backends/sim/machine/state.h"

/* Does all commands of a batch in turn, and returns false as soon as the machine stops. */
typedef bool batch_player(machine *m, const void *context);
/* Comes after a finding. True if the batch can now tell it better, and so is to be played again. */
typedef bool batch_refiner(const void *context);

/* Plays a batch as often as it takes to judge it: once, if nothing is amiss. The machine starts
 * zeroed but for `terms` and `buffers`. Afterwards `stop` is STOP_NONE, STOP_FOUND, STOP_LACKING or
 * STOP_STEPS, and only `printed`, `pages` and `buffers` are left to free. */
void machine_judge(machine *m, batch_player *play, batch_refiner *refine, const void *context);
