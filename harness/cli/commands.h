/* Further commands, beside those of cli.h. Each returns the exit code. */
#pragma once

#include "base/json.h"
#include "harness/cli/options.h"
#include "harness/run/session.h"

int cli_tune(options *o);
int cli_merge(options *o);
int cli_print(options *o);

/* Opens a session, or says why it cannot be; cli_conclude ends it. */
bool cli_begin(session *s, const run_settings *settings, fleet *devices);
/* Prints the report of a run that has just been stored, and its problems on standard error.
 * Releases `document`. */
int cli_write_outcome(const options *o, json_t *document, int code);
