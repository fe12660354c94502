/* Following #include, so that editing an included file changes a kernel's hash. */
#pragma once

#include "harness/spec/kernel.h"

/* Sets `hash` and `cacheable` from the rest of `source`. Includes that are not found (the
 * toolkit's) count by name; an include through a macro cannot be followed. */
void includes_hash(kernel_text *source, bool builtin);
