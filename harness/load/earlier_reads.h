/* What a kernel's earlier version has really read, held against today's files. */
#pragma once

#include "harness/load/earlier.h"

/* Names within the repository; each list is joined with commas, and is "" if it is empty. */
typedef struct {
    const char *todays; /* files that it got as they are today, though the revision's differ */
    const char *shared; /* files that it wanted, and whose earlier state git does not hold */
    const char *unused; /* if both versions seem the same code: the tracked files that differ */
    bool is_unwatched;  /* its code ran, and what that opened is not known */
} earlier_reads;

/* The line has an earlier version, whose workers have all been stopped. */
earlier_reads earlier_reads_survey(arena *pool, const earlier_versions *all, const lineage *line);
