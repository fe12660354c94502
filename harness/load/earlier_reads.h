/* What a kernel's earlier version has really read, held against today's files. */
#pragma once

#include "harness/load/earlier.h"

/* Names within the repository; each list is joined with commas, and is "" if it is empty. */
typedef struct {
    const char *todays; /* files that it got from the work tree, though the revision's differ */
    const char *shared; /* files that both versions used, and that git does not hold */
    const char *unused; /* if both versions seem the same code: the tracked files that differ */
} earlier_reads;

/* The line has an earlier version, whose workers have all been stopped. */
earlier_reads earlier_reads_survey(arena *pool, const earlier_versions *all, const lineage *line);
