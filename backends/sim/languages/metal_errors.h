/* Whose fault it is that a Metal source does not build. */
#pragma once

#include "backends/sim/languages/clang.h"

/* After clang has rejected the source. It blames the kernel only where neither the simulator's
 * library nor its rewriting can be the cause, and else quotes the error in a skip. Gives false. */
bool metal_explain(clang_job *job, tl_error *err);

/* Nothing initialises variables at run time, so the entry must use none that needs it. One that
 * depends on a function constant without a value is ERROR_BUILD. Marks what the entry uses. */
bool metal_check_variables(clang_job *job, ir_symbol *entry, tl_error *err);
