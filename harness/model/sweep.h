/* The lists and ranges that a parameter may take in place of one value:
 *
 *     [1024,4096]     1024..16384 (doubling)     1024..16384:x4     1024..4096:+512
 */
#pragma once

#include "base/text.h"

enum { MOST_SWEEP_POINTS = 1000 };

/* Appends each value that `written` stands for, as text that is still to be read as a number. What
 * is no list and no range stands for itself. The list grows in `pool`. */
bool sweep_values(arena *pool, const char *written, string_list *values, tl_error *err);
