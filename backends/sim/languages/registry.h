#pragma once

#include "backends/sim/languages/front_end.h"

/* Ended by NULL. */
extern const front_end *const FRONT_ENDS[];

/* NULL for a language that the simulator does not run. */
const front_end *front_end_for(language which);
