/* A buffer that is written in place holds no poison to show that a timed launch of host code was
 * skipped, or returned early. So its contents are compared at several moments of the last batch. */
#pragma once

#include "harness/worker/loaded_job.h"

typedef struct {
    loaded_job *s; /* NULL until the watch begins */
    size_t twin;   /* a copy with the inputs of the batch's last launch */
    digest before, at_stop;
} in_place_watch;

bool job_works_in_place(const job *j);

/* Before the batch. */
bool in_place_watch_begin(in_place_watch *w, loaded_job *s, size_t twin, tl_error *err);
/* As soon as its clock has stopped. `skipped` is set if the last launch did what the twin's did
 * not.
 */
bool in_place_watch_stop(in_place_watch *w, bool *skipped, tl_error *err);
/* After the outputs have been collected. `late` is set if they were written after the stop. */
bool in_place_watch_end(const in_place_watch *w, bool *late, tl_error *err);
