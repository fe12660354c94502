/* Private variables: they start unset, and in the literal build arrays get bounds of their own. */
#pragma once

#include "backends/sim/languages/clang_body.h"

/* First: finds the variables that are indexed as arrays. */
void variables_survey(ir_body *body);

void variables_write_alloca(ir_body *body, ir_instruction *alloca);
/* Makes the variable at `address` unset, where its life begins. */
void variables_write_birth(ir_body *body, const char *address);
