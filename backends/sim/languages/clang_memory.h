/* Changes to accesses that keep an optimiser from erasing a kernel's faults, or from
 * making new ones. Each function writes the instruction that it is given, or what stands for it. */
#pragma once

#include "backends/sim/languages/clang_body.h"

/* Takes a load or a store, and maybe what follows it. Gives the number of instructions taken. */
size_t memory_write_access(ir_body *body, const ir_instruction *access, size_t left);
/* Takes a call of llvm.memcpy or llvm.memset. */
void memory_write_block(ir_body *body, const ir_instruction *call, ir_operands args);
