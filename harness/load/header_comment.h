/* Finding the header in a source file. */
#pragma once

#include "base/memory.h"

/* The YAML of the first comment, of either kind, that has a line holding only "tlbench", and the
 * line at which that YAML starts. NULL if there is none. */
const char *header_comment_find(arena *pool, const char *source, int *first_line);
const char *header_comment_find_python(arena *pool, const char *source, int *first_line);
/* In Futhark it is a run of -- lines. */
const char *header_comment_find_futhark(arena *pool, const char *source, int *first_line);
