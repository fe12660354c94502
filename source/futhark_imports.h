/* Following a Futhark file's imports without its compiler, for keys and hashes. */
#pragma once

#include "source/include_walk.h"

/* The path that the compiler must be given, so that it reads the files that the walk reads. */
char *futhark_path(arena *pool, const char *path);
/* Hashes `contents` and all that it imports, however indirectly. What looks like an import in a
 * comment counts too. Of `search`, only `visit` and `context` matter. */
include_findings futhark_imports_walk(const include_search *search, const char *path,
                                      const char *contents);
