#pragma once

#include "backends/sim/instructions/opcodes.h"
#include "backends/sim/machine/state.h"

instruction *emit_commit(builder *b, queue_kind queue);
instruction *emit_wait(builder *b, queue_kind queue, int64_t pending);
