#pragma once

#include "backends/sim/machine/state.h"

/* Runs one launch. False if the machine stops. */
bool machine_launch(machine *m, const grid *launched);
