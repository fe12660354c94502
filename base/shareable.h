/* Results are shared, so they name no absolute path that the user did not type. */
#pragma once

#include "base/json.h"

/* The command's words, which end with NULL. Call it before any thread starts. */
void shareable_set_command(char *const *words);
/* For a file that must be found again: the path, or the way to it from the current folder. */
const char *shareable_path(arena *pool, const char *path);
/* A log or a message in which a path under the current folder has become relative, and any other
 * ".../NAME". Gives null for NULL. */
json_t *shareable_text(const char *string);
/* The same as text; "" for NULL. */
const char *shareable_string(arena *pool, const char *string);
/* The same for every string within `value`, in place. */
void shareable_json(json_t *value);
