/* YAML takes `!a` for a tag, `a ? b : c` for a mapping and `{B: cdiv(n, 4)}` for two entries.
 * Escaping swaps such characters for private ones before parsing; unescaping swaps them back. */
#pragma once

#include "base/text.h"

/* Also turns tabs into spaces. Keeps the lines as they are. */
void yaml_escape_expressions(const char *source, text *out);
void yaml_unescape(char *scalar);
