/* What a kernel's hash covers beside its own text, so that results, tuned settings and interrupted
 * runs are not taken for those of an edited kernel. Builds have keys of their own. */
#pragma once

#include "harness/model/kernel.h"

/* Sets `hash`, `surroundings` and `cacheable` from the rest of `source`. The hash covers the user's
 * own files: those that are included, imported or linked. */
void includes_hash(kernel_text *source, bool builtin);
/* Whether the source or a file that it includes has the word, which is not empty. */
bool includes_mention(const kernel_text *source, bool builtin, const char *word);
/* Appends the paths that its build may read. Some name no file. */
void includes_list(arena *pool, const kernel *k, string_list *paths);
