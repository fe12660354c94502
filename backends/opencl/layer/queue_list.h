/* A layer for the OpenCL loader that lists every queue that the process makes, whoever makes it,
 * and lets no launch into them that SYCL forbids. It is a library of its own, because the loader
 * takes layers only as files. */
#pragma once

#include <stddef.h>

/* How many queues there have been. */
size_t queue_list_made(void);
/* Waits for the work of all but `spared`, also of those that their makers have released. Gives the
 * first status that is not CL_SUCCESS. */
int queue_list_finish(const void *spared);
