/* Running somebody else's code where it cannot harm this process. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Calls `body` in a forked copy of this process and waits. Only what it writes to shared memory
 * lasts; what it prints goes to standard error. A crash, an exit or outlasting `seconds` is an
 * error whose message starts with a verb. Not for a process that has loaded a GPU driver. */
bool isolate_run(void (*body)(void *context), void *context, double seconds, tl_error *err);
/* Ends the body, from any of its threads, and makes this the error. */
_Noreturn void isolate_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory that a body can write to. Like xcalloc, it ends the process when memory runs out.
 */
void *isolate_share(size_t bytes) __attribute__((returns_nonnull));
void isolate_unshare(void *memory, size_t bytes); /* takes NULL */
