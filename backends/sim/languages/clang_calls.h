/* Calls, and the instructions that become calls because the NVPTX target lacks them. Each function
 * writes the instruction that it is given, or what stands for it. */
#pragma once

#include "backends/sim/languages/clang_body.h"

/* Assembly for another kind of processor is ERROR_UNSUPPORTED. */
bool calls_write(ir_body *body, const ir_instruction *call, tl_error *err);
/* Whether a function needs no definition. */
bool calls_can_be_left(const char *name);

void calls_write_atomic(ir_body *body, const ir_instruction *atomic);
void calls_write_remainder(ir_body *body, const ir_instruction *frem);
