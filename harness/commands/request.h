/* The parts that commands' requests are made of. In any request, a field that is left at zero asks
 * for the default. A command checks its whole request, whoever made it, and changes nothing in it.
 */
#pragma once

#include "base/text.h"
#include "harness/engine/listener.h"

#include <stdint.h>

/* What every request starts with. */
typedef struct {
    const char *database; /* NULL: TLBENCH_DB, else tlbench.db */
    /* The file that outcome_save will write. A command refuses one that it would be wrong to
     * replace, and a run empties it when it begins. */
    const char *output;
    const char *origin; /* what a stored run shows as its command; NULL: the command's name */
    char *const *words; /* of a command line, from the command's name to a NULL; or NULL */
    bool verbose;
    command_listener listener;
} common_request;

typedef struct {
    string_list backends;
    string_list devices; /* "opencl:1" */
    bool automatic;      /* the one best device */
} device_request;

/* Of KernelBench, FlashInfer-Bench or SOL-ExecBench. Files are then answers to it. */
typedef struct {
    const char *path, *workloads;
    const char *precision; /* that answers are granted, as a header would declare it */
} problem_request;

typedef struct {
    string_list files;     /* or the names of built-in kernels */
    string_list overrides; /* of names in their headers, each NAME=VALUE or NAME */
    problem_request problem;
} kernel_request;

typedef struct {
    const char *name, *value; /* a missing value is an error */
} named_value;

typedef ARRAY(named_value) named_values;

/* JSON readers keep integers exactly up to here. */
#define LARGEST_SEED (((uint64_t)1 << 53) - 1)

typedef struct {
    enum { SEED_DEFAULT, SEED_GIVEN, SEED_RANDOM } kind;
    uint64_t value;
} seed_request;

typedef struct {
    named_values params;       /* such as 4096, 4 * 1024, [1024,4096] or 2 * m */
    named_values inputs;       /* FILE or FILE:TENSOR */
    unsigned dtypes, patterns; /* a bit for each */
    seed_request seed;
} case_request;

/* The kernels and cases of `run` and `tune`. */
typedef struct {
    kernel_request kernels;
    case_request cases; /* with a model, the params are batch, prompt and context */
    string_list suites;
    const char *op;    /* a built-in op's name, or a user's file */
    const char *model; /* a Hugging Face config.json, or its folder */
    bool large;        /* devices on the CPU take large cases too */
} selection_request;

enum { LONGEST_TIME_S = 100000000, MOST_REPEATS = 1000 };

/* For every command that launches kernels and stores a run. */
typedef struct {
    device_request where;
    const char *label;
    const char *dump; /* a folder for the tensors */
    double timeout_s; /* for one launch */
    bool strict;      /* advisory patterns gate too */
    bool fail_fast;
    bool omits_simulator; /* from `check`, and from the checks that other commands make */
} execution_request;

typedef enum { CACHE_DEFAULT, CACHE_COLD, CACHE_HOT } cache_request;

typedef struct {
    bool skipped; /* check only */
    cache_request cache;
    int64_t rounds; /* each in fresh workers */
} times_request;

typedef struct {
    bool has_threshold;
    double threshold;   /* the slowdown that is a regression, as a share */
    bool allow_missing; /* what cannot be compared may pass */
    bool counts;        /* the simulator's counts are taken, and compared */
} gate_request;

const char *request_database(const common_request *common);
void request_warn(const common_request *common, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* These give the value that is asked for, or its default. An error is bad usage. */

/* Tells the listener of a seed that it has drawn. */
bool request_seed(const common_request *common, seed_request wanted, uint64_t *out, tl_error *err);
bool request_threshold(const gate_request *gate, double *out, tl_error *err);
/* Takes 0 and any time under LONGEST_TIME_S. */
bool request_check_time(const char *what, double seconds, tl_error *err);
