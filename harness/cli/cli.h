/* The commands, one a file, and what they share. Each returns the exit code. */
#pragma once

#include "harness/cli/against.h"
#include "harness/cli/selection.h"
#include "harness/engine/session.h"
#include "harness/report/report.h"

int cli_run(options *o);
int cli_check(options *o);
int cli_compile_only(options *o, const kernel_list *kernels);
int cli_report(options *o);
int cli_compare(options *o);
int cli_replay(options *o);
int cli_new(options *o);
int cli_list(options *o);
int cli_devices(options *o);
int cli_doctor(options *o);
int cli_tune(options *o);
int cli_merge(options *o);
int cli_print(options *o);
/* `run --resume` without anything to run. */
int cli_resume_latest(const options *o);
/* Takes the seed of the latest interrupted run of this command, if there is one. */
void cli_recall_seed(options *o);
int cli_print_defines(const options *o, const selection *chosen);

/* Prints the error as one line and returns `code`. */
int cli_fail(int code, const tl_error *err);
void cli_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Reading flags. An error from any of these is bad usage. */

const char *cli_database(const options *o);
bool cli_wants_json(const options *o);
bool cli_check_format(const options *o, tl_error *err);
/* Rejects an --output, a --dump or a --db that cannot be written or would destroy something. Files
 * that other files name count once they have been read, so call it again then. No database may be
 * open. */
bool cli_check_destinations(const options *o, tl_error *err);
/* The same once kernels are loaded, with the files that their compilers' options name. */
bool cli_check_kernel_files(const options *o, const kernel_list *kernels, tl_error *err);
/* Appends the operands and the flags' values that may name a file to read. */
void cli_named_files(arena *pool, const options *o, string_list *files);
bool cli_most_operands(const options *o, size_t most, tl_error *err);
bool cli_settings(const options *o, run_kind kind, run_settings *out, tl_error *err);
bool cli_device_choice(options *o, device_choice *out, tl_error *err);
bool cli_parse_seconds(const char *flag, const char *value, double *out, tl_error *err);
/* Gives a share, and the default for NULL. */
bool cli_parse_threshold(const char *value, double *out, tl_error *err);
/* Loads the operands, with -D. */
bool cli_load_kernels(options *o, kernel_list *out, tl_error *err);
bool cli_apply_sets(options *o, test_case *c, tl_error *err);
/* These give sets of bits, and 0 where the flag is absent. */
bool cli_dtypes(const options *o, unsigned *out, tl_error *err);
bool cli_patterns(const options *o, unsigned *out, tl_error *err);
/* One case for `k` (or NULL) from --set: the op's example where no size is set, and whatever
 * `require` pins need not be. */
bool cli_single_case(options *o, const op_spec *op, const kernel *k, dtype type, uint64_t seed,
                     test_case *out, tl_error *err);

/* A run by id or label, the latest of a database file, or a run's JSON file. NULL names the latest.
 */
json_t *cli_load_run(const options *o, const char *name, tl_error *err);

/* Output. These return `code`, or EXIT_NOT_RUN if writing fails. */

int cli_write(const options *o, text *contents, int code);     /* frees `contents` */
int cli_write_json(const options *o, json_t *value, int code); /* releases `value` */
/* A run in any format, under the flags of `report`, and as annotations if it has just ended. */
int cli_write_run(const options *o, json_t *document, int code);        /* likewise */
int cli_write_comparison(const options *o, json_t *document, int code); /* likewise */
/* What --compile-only found, as JSON and as a table. Releases both. */
int cli_write_builds(const options *o, json_t *builds, text *table, int code);

/* Opens the devices, and warns if `auto` fell back to cpu. */
void cli_open_device_set(const device_choice *choice, device_set *out);
/* Explains the failures, ends the session, closes it and prints its report. */
int cli_conclude(const options *o, session *s, const device_choice *choice,
                 const kernel_list *named);
/* A default check of one kernel and dtype on one device, up to its first failure, as a run of its
 * own that prints nothing. Returns that run's document. */
json_t *cli_check_quietly(const run_settings *like, const kernel *k, dtype type,
                          const char *device_id, tl_error *err);

/* Opens a session, or says why it cannot be; cli_conclude ends it. */
bool cli_begin(const options *o, session *s, const run_settings *settings, device_set *devices);
/* cli_conclude without shrinking the failures. */
int cli_finish(const options *o, session *s, const device_choice *choice, const kernel_list *named);
/* Prints the report of a run that has just been stored, and its problems on standard error.
 * Releases `document`. */
int cli_write_outcome(const options *o, json_t *document, int code);
/* Runs the plan in a session of its own, or with --dry-run shows it. */
int cli_execute(const options *o, const plan *p, device_set *devices, const device_choice *choice,
                const kernel_list *named, const revision_gate *gate);
int cli_show_plan(const options *o, const plan *p, const device_set *devices,
                  const kernel_list *named);
/* Appends each pass with its launch sizes, macros, and every argument beside its value. */
bool cli_describe_launch(const kernel *k, const test_case *c, const device_info *target, text *out,
                         tl_error *err);
