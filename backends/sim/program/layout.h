#pragma once

#include "backends/sim/program/program.h"

/* Drops the labels and what cannot be reached, and orders the blocks so that every branch goes
 * forward, but for one at the end of each loop. Lanes that part then meet again as early as they
 * can, if those at the lowest position always run first. The code must end with an exit. */
void program_lay_out(program *p, uint32_t label_count);
