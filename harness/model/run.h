/* A run and its results as they are stored: names and figures, with no kernel or op loaded.
 *
 * Each table declares a struct (see record.h). A row is the member's type, its name, which is also
 * that of its column and in JSON, and whether it may be missing. docs/database.md says what the
 * fields mean. A text is "" and a double is NAN where there is none. All that a run points to lives
 * in the arena that it was read into. */
#pragma once

#include "harness/model/counts.h"
#include "harness/model/note.h"

typedef enum {
    RUN_KIND_UNKNOWN,
    RUN_KIND_RUN,
    RUN_KIND_CHECK,
    RUN_KIND_REPLAY,
    RUN_KIND_TUNE,
    RUN_KIND_COMPILE, /* the builds of `check --compile-only`, which are never stored */
    RUN_KIND_COUNT
} run_kind;

typedef enum {
    STATE_UNKNOWN,
    STATE_FINISHED,
    STATE_RUNNING,
    STATE_INTERRUPTED,
    STATE_INCOMPLETE, /* it was merged, and a shard is missing or unfinished */
    STATE_COUNT
} run_state;

typedef enum { CACHE_MODE_NONE, CACHE_MODE_COLD, CACHE_MODE_HOT, CACHE_MODE_COUNT } cache_mode;

extern const char *const RUN_KIND_NAMES[RUN_KIND_COUNT],
    *const STATE_NAMES[STATE_COUNT], *const CACHE_MODE_NAMES[CACHE_MODE_COUNT],
                                         *const BOUND_NAMES[BOUND_COUNT],
                                             *const TIER_NAMES[TIER_COUNT];

typedef ARRAY(double) sample_list;

/* A result's case */

typedef struct {
    const char *name;
    number value;
} stored_param;

typedef ARRAY(stored_param) param_list;

#define EACH_FILE_FIELD(X)                                                                         \
    X(const char *, file, REQUIRED)                                                                \
    X(const char *, hash, REQUIRED)

typedef struct {
    RECORD_MEMBERS(EACH_FILE_FIELD)
} stored_file;

typedef struct {
    const char *name; /* of the tensor */
    stored_file value;
} stored_input;

typedef ARRAY(stored_input) input_list;

#define EACH_OPTION_FIELD(X)                                                                       \
    X(const char *, name, SPARSE)                                                                  \
    X(const char *, types, SPARSE)                                                                 \
    X(bool, large, SPARSE)                                                                         \
    X(bool, unaligned, SPARSE)                                                                     \
    X(bool, ends, SPARSE)                                                                          \
    X(int64_t, launches, SPARSE)                                                                   \
    X(int64_t, workers, SPARSE)                                                                    \
    X(double, error_limit, SPARSE)                                                                 \
    X(double, correlation_limit, SPARSE)                                                           \
    X(input_list, inputs, SPARSE)                                                                  \
    X(const char *, problem, SPARSE)                                                               \
    X(const char *, workloads, SPARSE)                                                             \
    X(const char *, op_file, SPARSE)                                                               \
    X(const char *, op_hash, SPARSE)

typedef struct {
    RECORD_MEMBERS(EACH_OPTION_FIELD)
} stored_options;

/* Where its output is wrong. There is no map unless it has `cells`. */

#define EACH_MAP_FIELD(X)                                                                          \
    X(const char *, tensor, REQUIRED)                                                              \
    X(integer_list, shape, REQUIRED)                                                               \
    X(integer_list, cell, REQUIRED) /* rows and columns of elements in each */                     \
    X(string_list, cells, REQUIRED) /* a line of letters for each row */

typedef struct {
    RECORD_MEMBERS(EACH_MAP_FIELD)
} stored_map;

/* Its times in each fresh worker, and in earlier runs */

#define EACH_ROUND_FIELD(X)                                                                        \
    X(double, median_ns, OPTIONAL)                                                                 \
    X(double, cpu_ns, OPTIONAL)                                                                    \
    X(double, waited, OPTIONAL)                                                                    \
    X(double, pace_ns, OPTIONAL)

typedef struct {
    RECORD_MEMBERS(EACH_ROUND_FIELD)
} stored_round;

typedef ARRAY(stored_round) round_list;

#define EACH_POINT_FIELD(X)                                                                        \
    X(int64_t, run, REQUIRED) /* an index into the run's `history` */                              \
    X(result_status, status, REQUIRED)                                                             \
    X(double, median_ns, OPTIONAL)                                                                 \
    X(double, low_ns, OPTIONAL)                                                                    \
    X(double, high_ns, OPTIONAL)                                                                   \
    X(double, max_rel_error, OPTIONAL)

typedef struct {
    RECORD_MEMBERS(EACH_POINT_FIELD)
} history_point;

typedef ARRAY(history_point) point_list;

/* A result */

typedef struct stored_result stored_result;

#define EACH_RESULT_FIELD(X)                                                                       \
    X(int64_t, id, OPTIONAL)                                                                       \
    X(int64_t, run_id, OPTIONAL)                                                                   \
    X(const char *, op, REQUIRED)                                                                  \
    X(param_list, params, REQUIRED)                                                                \
    X(const char *, shape, REQUIRED)                                                               \
    X(const char *, dtype, REQUIRED)                                                               \
    X(const char *, pattern, REQUIRED)                                                             \
    X(int64_t, seed, REQUIRED)                                                                     \
    X(stored_options, case_options, REQUIRED)                                                      \
    X(const char *, kernel, REQUIRED)                                                              \
    X(const char *, backend, OPTIONAL)                                                             \
    X(const char *, device, REQUIRED)                                                              \
    X(const char *, device_name, OPTIONAL)                                                         \
    X(bool, software, OPTIONAL)                                                                    \
    X(const char *, sanitizer, OPTIONAL)                                                           \
    X(result_status, status, REQUIRED)                                                             \
    X(const char *, reason, OPTIONAL)                                                              \
    X(result_cause, cause, OPTIONAL)                                                               \
    X(const char *, detail, OPTIONAL)                                                              \
    X(const char *, warnings, OPTIONAL)                                                            \
    X(const char *, reproduce, OPTIONAL)                                                           \
    X(stored_result *, smallest, OPTIONAL) /* has only a case, a verdict and `condition` */        \
    X(double, max_rel_error, OPTIONAL)                                                             \
    X(double, error_limit, OPTIONAL)                                                               \
    X(double, correlation, OPTIONAL)                                                               \
    X(double, correlation_limit, OPTIONAL)                                                         \
    X(double, median_ns, OPTIONAL)                                                                 \
    X(double, low_ns, OPTIONAL)                                                                    \
    X(double, high_ns, OPTIONAL)                                                                   \
    X(double, min_ns, OPTIONAL)                                                                    \
    X(double, spread, OPTIONAL)                                                                    \
    X(int64_t, sample_count, OPTIONAL)                                                             \
    X(int64_t, sample_launches, OPTIONAL)                                                          \
    X(cache_mode, cache, OPTIONAL)                                                                 \
    X(bool, held, OPTIONAL)                                                                        \
    X(double, fill_ns, OPTIONAL)                                                                   \
    X(double, floor_ns, OPTIONAL)                                                                  \
    X(round_list, rounds, OPTIONAL)                                                                \
    X(bool, noisy, OPTIONAL)                                                                       \
    X(int64_t, core_mhz, OPTIONAL)                                                                 \
    X(int64_t, memory_mhz, OPTIONAL)                                                               \
    X(const char *, throttle, OPTIONAL)                                                            \
    X(binding_peak, bound, OPTIONAL)                                                               \
    X(double, limit_share, OPTIONAL)                                                               \
    X(bool, impossible, OPTIONAL)                                                                  \
    X(double, wall_ns, OPTIONAL)                                                                   \
    X(double, timing_ns, OPTIONAL)                                                                 \
    X(double, compile_ns, OPTIONAL)                                                                \
    X(double, upload_ns, OPTIONAL)                                                                 \
    X(double, download_ns, OPTIONAL)                                                               \
    X(double, flops, REQUIRED)                                                                     \
    X(double, bytes, REQUIRED)                                                                     \
    X(const char *, language, REQUIRED)                                                            \
    X(kernel_tier, tier, REQUIRED)                                                                 \
    X(bool, builtin, REQUIRED)                                                                     \
    X(const char *, precision, OPTIONAL)                                                           \
    X(const char *, pinned, OPTIONAL)                                                              \
    X(string_list, overrides, REQUIRED)                                                            \
    X(const char *, source_hash, REQUIRED)                                                         \
    X(const char *, input_hash, OPTIONAL)                                                          \
    X(int64_t, position, REQUIRED)                                                                 \
    X(int64_t, shard, OPTIONAL)                                                                    \
    X(stored_map, error_map, OPTIONAL)                                                             \
    X(bool, tuned, OPTIONAL)                                                                       \
    X(const char *, tuned_from, OPTIONAL)                                                          \
    X(stored_counts *, counts, OPTIONAL)                                                           \
    X(const char *, condition, SPARSE) /* of a `smallest`: what the failures share */              \
    /* Worked out for a report */                                                                  \
    X(double, baseline_ratio, SPARSE)                                                              \
    X(const char *, baseline_kernel, SPARSE)                                                       \
    X(const char *, baseline_device, SPARSE)                                                       \
    X(double, best_ratio, SPARSE)                                                                  \
    X(double, speedup, SPARSE)                                                                     \
    X(point_list, history, SPARSE)

struct stored_result {
    RECORD_MEMBERS(EACH_RESULT_FIELD)
    ARRAY(sample_list) samples; /* of each round, once store_read_samples has read them */
    const char *hint;           /* the end of `reason` that says what the wrong values share */
    const char *place;  /* the start of `reason`, where the simulator names a line; else "" */
    bool has_diagnosis; /* `detail` is in tlbench's own words, and is no tool's log */
};

/* Names a field: RESULT_dtype. RESULT_END ends a list of them. */
typedef enum {
#define X(type, name, use) RESULT_##name,
    EACH_RESULT_FIELD(X)
#undef X
        RESULT_END
} result_field;

#define RESULT_FIELDS(...) ((const result_field[]){__VA_ARGS__, RESULT_END})

typedef ARRAY(stored_result *) result_list;

/* A run's devices, and its circumstances */

#define EACH_DEVICE_FIELD(X)                                                                       \
    X(const char *, device, REQUIRED)                                                              \
    X(const char *, backend, REQUIRED)                                                             \
    X(const char *, name, REQUIRED)                                                                \
    X(const char *, driver, REQUIRED)                                                              \
    X(const char *, compiler, REQUIRED)                                                            \
    X(const char *, arch, REQUIRED)                                                                \
    X(bool, software, REQUIRED)                                                                    \
    X(double, bandwidth, OPTIONAL)                                                                 \
    X(double, f32_flops, OPTIONAL)                                                                 \
    X(double, f64_flops, OPTIONAL)                                                                 \
    X(double, matrix_flops, OPTIONAL)                                                              \
    X(const char *, sanitizer, OPTIONAL)

typedef struct {
    RECORD_MEMBERS(EACH_DEVICE_FIELD)
} stored_device;

typedef ARRAY(stored_device *) stored_device_list;

#define EACH_SYSTEM_FIELD(X)                                                                       \
    X(const char *, os, OPTIONAL)                                                                  \
    X(const char *, linux, OPTIONAL)                                                               \
    X(const char *, machine, OPTIONAL)                                                             \
    X(const char *, processor, OPTIONAL)                                                           \
    X(const char *, built_with, OPTIONAL)

typedef struct {
    RECORD_MEMBERS(EACH_SYSTEM_FIELD)
} stored_system;

/* A case that counts towards a total, such as the time of a model's layer. */
#define EACH_PART_FIELD(X)                                                                         \
    X(const char *, total, REQUIRED)                                                               \
    X(double, count, REQUIRED)                                                                     \
    X(const char *, op, REQUIRED)                                                                  \
    X(const char *, dtype, REQUIRED)                                                               \
    X(const char *, shape, REQUIRED)                                                               \
    X(bool, any_dtype, SPARSE) /* its op has but one, so it counts in a total of any */            \
    X(const char *, name, SPARSE)                                                                  \
    X(const char *, types, SPARSE)

typedef struct {
    RECORD_MEMBERS(EACH_PART_FIELD)
} stored_part;

typedef ARRAY(stored_part) part_list;

#define EACH_SETTING_FIELD(X)                                                                      \
    X(bool, timed, REQUIRED)                                                                       \
    X(cache_mode, cache, REQUIRED)                                                                 \
    X(int64_t, repeat, REQUIRED)                                                                   \
    X(bool, large, REQUIRED)                                                                       \
    X(double, timeout_s, OPTIONAL)                                                                 \
    X(string_list, devices, REQUIRED) /* that were opened */                                       \
    X(part_list, parts, SPARSE)       /* also those that the command or a shard leaves out */

typedef struct {
    RECORD_MEMBERS(EACH_SETTING_FIELD)
} stored_settings;

/* What one op's cases add to a total. `ns` is NAN if any of them has no time. */
#define EACH_SHARE_FIELD(X)                                                                        \
    X(const char *, op, REQUIRED)                                                                  \
    X(double, count, REQUIRED)                                                                     \
    X(double, ns, OPTIONAL)                                                                        \
    X(string_list, kernels, REQUIRED)

typedef struct {
    RECORD_MEMBERS(EACH_SHARE_FIELD)
} op_share;

typedef ARRAY(op_share) share_list;

/* A total on one device, from the fastest kernel that passed each of its cases. */
#define EACH_TOTAL_FIELD(X)                                                                        \
    X(const char *, name, REQUIRED)                                                                \
    X(const char *, dtype, REQUIRED)                                                               \
    X(const char *, device, REQUIRED)                                                              \
    X(bool, software, REQUIRED)                                                                    \
    X(bool, baselines, REQUIRED)       /* it is of the libraries alone; else it leaves them out */ \
    X(bool, lower_precision, REQUIRED) /* in any of the kernels */                                 \
    X(double, ns, OPTIONAL)            /* NAN if any op's is */                                    \
    X(share_list, ops, REQUIRED)       /* the slowest first, and those without a time last */

typedef struct {
    RECORD_MEMBERS(EACH_TOTAL_FIELD)
} run_total;

typedef ARRAY(run_total) total_list;

/* What a report leaves out. A run was filtered if this has `flags`. */
#define EACH_FILTER_FIELD(X)                                                                       \
    X(const char *, flags, REQUIRED)                                                               \
    X(int64_t, total, REQUIRED) /* results before it */                                            \
    X(int64_t, hidden_failures, REQUIRED)

typedef struct {
    RECORD_MEMBERS(EACH_FILTER_FIELD)
} applied_filter;

#define EACH_PAST_RUN_FIELD(X)                                                                     \
    X(int64_t, id, OPTIONAL)                                                                       \
    X(const char *, started_at, OPTIONAL)                                                          \
    X(const char *, git_commit, OPTIONAL)                                                          \
    X(const char *, label, OPTIONAL)

typedef struct {
    RECORD_MEMBERS(EACH_PAST_RUN_FIELD)
} past_run;

typedef ARRAY(past_run *) past_run_list;

/* A run */

enum { MOST_SHARDS = 10000 };

typedef struct stored_run stored_run;
typedef ARRAY(stored_run *) run_list;

#define EACH_RUN_FIELD(X)                                                                          \
    X(int64_t, id, OPTIONAL)                                                                       \
    X(const char *, uuid, REQUIRED)                                                                \
    X(run_kind, kind, REQUIRED)                                                                    \
    X(const char *, command, REQUIRED)                                                             \
    X(const char *, folder, REQUIRED)                                                              \
    X(const char *, host, REQUIRED)                                                                \
    X(const char *, git_commit, OPTIONAL)                                                          \
    X(const char *, label, OPTIONAL)                                                               \
    X(const char *, version, REQUIRED)                                                             \
    X(int64_t, seed, REQUIRED)                                                                     \
    X(bool, strict, REQUIRED)                                                                      \
    X(const char *, started_at, REQUIRED)                                                          \
    X(const char *, finished_at, OPTIONAL)                                                         \
    X(natural, exit_code, OPTIONAL) /* NO_NUMBER until it has finished */                          \
    X(stored_system, system, OPTIONAL)                                                             \
    X(stored_settings, settings, OPTIONAL)                                                         \
    X(natural, result_count, OPTIONAL) /* when it finished */                                      \
    X(string_list, arguments, OPTIONAL)                                                            \
    X(const char *, plan_hash, OPTIONAL)                                                           \
    X(const char *, process, SPARSE) /* that writes it; reading turns this into `state` */         \
    X(int64_t, shard, OPTIONAL)                                                                    \
    X(int64_t, shard_count, OPTIONAL)                                                              \
    X(const char *, shard_set, OPTIONAL)                                                           \
    X(run_list, shards, OPTIONAL) /* that it was merged from, without their results */             \
    X(int64_t, passed, SPARSE)    /* these three only in a list of runs */                         \
    X(int64_t, failed, SPARSE)                                                                     \
    X(int64_t, skipped, SPARSE)                                                                    \
    X(run_state, state, SPARSE)                                                                    \
    X(stored_device_list, devices, REQUIRED)                                                       \
    X(note_list, notes, REQUIRED)                                                                  \
    /* Worked out for a report */                                                                  \
    X(const char *, speedup_over, SPARSE)                                                          \
    X(total_list, totals, SPARSE)                                                                  \
    X(applied_filter, filter, SPARSE)                                                              \
    X(past_run_list, history, SPARSE)

struct stored_run {
    RECORD_MEMBERS(EACH_RUN_FIELD)
    result_list results;
};

/* Names a field: RUN_label. */
typedef enum {
#define X(type, name, use) RUN_##name,
    EACH_RUN_FIELD(X)
#undef X
        RUN_END
} run_field;

/* What tune chose for one kernel, device and shape */

#define EACH_WINNER_FIELD(X)                                                                       \
    X(int64_t, id, OPTIONAL)                                                                       \
    X(int64_t, run_id, OPTIONAL)                                                                   \
    X(const char *, started_at, REQUIRED)                                                          \
    X(const char *, kernel, REQUIRED)                                                              \
    X(const char *, tuned_from, REQUIRED)                                                          \
    X(const char *, backend, REQUIRED)                                                             \
    X(const char *, device, REQUIRED)                                                              \
    X(const char *, device_name, REQUIRED)                                                         \
    X(const char *, op, REQUIRED)                                                                  \
    X(const char *, dtype, REQUIRED)                                                               \
    X(const char *, shape, REQUIRED)                                                               \
    X(string_list, overrides, REQUIRED)                                                            \
    X(double, median_ns, OPTIONAL)                                                                 \
    X(cache_mode, cache, OPTIONAL)                                                                 \
    X(const char *, fault_of_defaults, OPTIONAL) /* why the file as written is wrong */

typedef struct {
    RECORD_MEMBERS(EACH_WINNER_FIELD)
} stored_winner;

typedef ARRAY(stored_winner *) winner_list;

extern const value_type RUN_TYPE, RESULT_TYPE, DEVICE_TYPE, NOTE_TYPE, SYSTEM_TYPE, OPTIONS_TYPE,
    MAP_TYPE, PAST_RUN_TYPE, WINNER_TYPE;

/* With nothing in any field. */
stored_run *stored_run_new(arena *pool);
stored_result *stored_result_new(arena *pool);

bool run_finished(const stored_run *run);
bool run_is_merged(const stored_run *run);
/* It is a shard, or was merged from some. */
bool run_is_sharded(const stored_run *run);
bool run_is_filtered(const stored_run *run);
/* False if results have been taken out since the run ended. */
bool run_is_whole(const stored_run *run, tl_error *err);
/* The run itself or, if it was merged, the shard's run that made this result; else NULL. */
const stored_run *run_origin_of(const stored_run *run, const stored_result *row);
/* The device that a result ran on, or NULL. */
const stored_device *run_device_of(const stored_run *run, const stored_result *row);
/* The texts of the run's notes of this kind. */
string_list run_note_texts(arena *pool, const stored_run *run, note_kind kind);

/* These are false for NULL. */

bool result_passed(const stored_result *row);
bool result_failed(const stored_result *row);
bool result_skipped(const stored_result *row);
bool result_is_simulated(const stored_result *row);
bool result_is_baseline(const stored_result *row);
/* It is not of a version from git. */
bool result_is_current(const stored_result *row);
/* It is of the user's own file, as that is now. */
bool result_is_users(const stored_result *row);
bool result_is_timed(const stored_result *row);
/* It won a search of tune, or ran with a winner's settings. */
bool result_is_tuned(const stored_result *row);

/* Makes `key` bytes that are the same for results that agree on these fields. */
void result_make_key(const stored_result *row, const result_field *fields, text *key);
bool results_agree(const stored_result *a, const stored_result *b, const result_field *fields);

/* NAN unless it passed and was timed. */
double result_time(const stored_result *row);
/* NAN if its case has no such parameter. */
double result_param(const stored_result *row, const char *name);
double param_value(stored_param param);
