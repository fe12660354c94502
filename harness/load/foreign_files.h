/* Files that are no part of a project, though they may lie in its work tree `root`. */
#pragma once

#include "base/text.h"

/* Of a Python or conda environment, of a package's metadata, or tlbench itself. */
bool foreign_is_installed(arena *pool, const char *root, const char *path);
/* What tlbench, git, a compiler or a driver keeps for itself. */
bool foreign_is_cached(arena *pool, const char *root, const char *path);
