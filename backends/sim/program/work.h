/* What a statement of PTX costs a card, as far as its spelling tells. */
#pragma once

#include "backends/sim/program/instruction.h"
#include "backends/sim/ptx/syntax.h"

work_kind work_of_statement(const ptx_statement *statement);
