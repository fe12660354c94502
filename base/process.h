/* Child programs. No shell is involved. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Runs `argv` (found on PATH, ended by NULL) without input and appends its standard output and
 * error to `output`. Returns false if it dies of a signal, and with ERROR_UNAVAILABLE if it cannot
 * start or outlasts `seconds`; else `exit_code` says how it ended. */
bool process_run(const char *const *argv, double seconds, text *output, int *exit_code,
                 tl_error *err);

/* Sets a variable of this process, or with NULL removes it. */
void environment_set(const char *name, const char *value);
