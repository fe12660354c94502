/* The functions that a driver provides: vprintf and __assertfail. */
#pragma once

#include "backends/sim/instructions/opcodes.h"

/* False for any other. `results` may be NULL. */
bool library_decode(builder *b, const char *name, const ptx_operand *results,
                    const ptx_operand *args);
