#pragma once

#include "backends/sim/program/program.h"

/* Gives every operand its row, and the program its own copy of the operands. Registers that are
 * never live at once share rows. One that may be read before it is written keeps its rows from the
 * start, so that it is seen to be unset. The code must have been laid out. */
void program_allot_rows(program *p, const uint8_t *register_rows, size_t register_count,
                        uint32_t private_bytes);
