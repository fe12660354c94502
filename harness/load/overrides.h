/* NAME=VALUE words that come from stored results. They reach a compiler, so they must be no code.
 */
#pragma once

#include "harness/model/kernel.h"

/* NAME, or NAME=VALUE with a number or a single name as its value. */
bool override_is_plain(const char *word);
/* Whether the kernel's own header lists it under `tune`. */
bool override_is_candidate(const kernel *k, const char *word);
