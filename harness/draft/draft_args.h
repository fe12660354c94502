/* The arguments of a drafted header. */
#pragma once

#include "harness/draft/match.h"

/* The argument that starts with the formal at `*next`, with its casts, and with all its members if
 * it has any. Moves `*next` behind them. */
guess draft_arg(const matching *m, size_t *next);
/* The value of `types`, for buffers that are declared with another float than `of_case`. */
guess draft_types(const matching *m, dtype of_case);
