#pragma once

#include "backends/sim/machine/state.h"

/* Runs the subgroup until its lanes have ended, wait or spin. False if the machine stops. */
bool subgroup_take_turn(subgroup *s);
