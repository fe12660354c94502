/* From one statement to its instructions. */
#pragma once

#include "backends/sim/instructions/opcodes.h"

/* Makes it the builder's statement. */
void decode_begin(builder *b, const ptx_statement *statement);
void decode_statement(builder *b);
/* A function that the module declares, and does not define. */
void decode_library_call(builder *b, const char *name, const ptx_operand *results,
                         const ptx_operand *args);
/* Ends the case as a skip, if a thread comes here. */
void emit_lacking(builder *b, const char *what);
