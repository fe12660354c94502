/* YAML takes `!a` for a tag, `a ? b : c` for a mapping and `{B: cdiv(n, 4)}` for two entries.
 * Shielding swaps such characters for private ones before parsing; unshielding swaps them back. */
#pragma once

#include "base/text.h"

/* Also turns tabs into spaces. Keeps the lines as they are. */
void shield_expressions(const char *source, text *out);
void unshield(char *scalar);
