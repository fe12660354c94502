/* Following #include, so that editing an included file changes a kernel's hash. */
#pragma once

#include "harness/spec/kernel.h"

/* Sets `hash` and `cacheable` from the rest of `source`. Includes that are not found (the
 * toolkit's) count by name; an include through a macro cannot be followed. */
void includes_hash(kernel_text *source, bool builtin);
/* Whether the source or a file that it includes has the word, which is not empty. */
bool includes_mention(const kernel_text *source, bool builtin, const char *word);
