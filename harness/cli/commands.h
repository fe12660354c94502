/* Further commands, beside those of cli.h. Each returns the exit code. */
#pragma once

#include "base/json.h"
#include "harness/cli/selection.h"
#include "harness/run/session.h"

int cli_tune(options *o);
int cli_merge(options *o);
int cli_print(options *o);
/* `run --resume` without anything to run. */
int cli_resume_latest(const options *o);
int cli_print_defines(const options *o, const selection *chosen);

/* A default check of one kernel and dtype on one device, up to its first failure, as a run of its
 * own that prints nothing. Returns that run's document. */
json_t *cli_check_quietly(const run_settings *like, const kernel *k, dtype type,
                          const char *device_id, tl_error *err);

/* Opens a session, or says why it cannot be; cli_conclude ends it. */
bool cli_begin(session *s, const run_settings *settings, fleet *devices);
/* cli_conclude without shrinking the failures. */
int cli_finish(const options *o, session *s, const device_choice *choice, const kernel_list *named);
/* Prints the report of a run that has just been stored, and its problems on standard error.
 * Releases `document`. */
int cli_write_outcome(const options *o, json_t *document, int code);
