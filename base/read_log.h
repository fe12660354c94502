/* Watching which files a process reads, with the library in base/preload. */
#pragma once

#include "base/text.h"

/* Appends the NAME=VALUE words that make a process log to the file `log`. `preloaded` is what else
 * LD_PRELOAD is to hold, or NULL. */
void read_log_environment(arena *pool, const char *log, const char *preloaded,
                          string_list *variables);
/* Logs the files that a process has mapped: its libraries, however it found them. */
void read_log_add_mappings(const char *log, int pid);
