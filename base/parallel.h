/* One pool of threads for the process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef void parallel_body(void *context, int64_t first, int64_t end);

/* The cores that this process may use, or TLBENCH_THREADS. */
int parallel_thread_count(void);

/* Calls `body` on [0, grain), [grain, 2 grain), ... up to `count`, on all threads, and waits.
 * The ranges do not depend on the number of threads. Any thread may call this, but not a body. */
void parallel_for(int64_t count, int64_t grain, parallel_body *body, void *context);
/* Later loops use this many fewer threads, but at least their caller's. Threads that are no longer
 * spared join a loop that is under way. */
void parallel_spare_cores(int count);
/* While it is set, the calling thread does its loops alone. For threads that fill the cores. */
void parallel_keep_to_thread(bool keeps);
/* For the child of a fork, which has none of the pool's threads. */
void parallel_restart(void);
