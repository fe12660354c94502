/* What a request says about how to run, whatever is run. */
#pragma once

#include "base/hash.h"
#include "base/text.h"
#include "harness/engine/listener.h"
#include "harness/model/exit_code.h"
#include "harness/model/kernel.h"
#include "harness/model/run.h"

#include <stdbool.h>
#include <stdint.h>

/* One part of a command that is split over machines. All zeros where it is not split. */
typedef struct {
    int64_t number, count; /* from 1 */
    size_t cases, all_cases;
    digest set; /* the same for the shards that make up one whole */
} shard;

/* What the user asked for by name. Each of them must run. */
typedef struct {
    kernel_list kernels;       /* the operands */
    string_list builtins;      /* --kernel */
    unsigned dtypes, patterns; /* sets of bits */
} named_things;

typedef struct {
    run_kind kind;
    const char *command;    /* as typed */
    char *const *arguments; /* its words, for a run that can be resumed; else NULL */
    const char *plan_hash;  /* likewise */
    bool resumes;           /* an interrupted run with that plan, if there is one */
    const char *database, *label;
    uint64_t seed;
    double timeout_s; /* for one launch; 0 lets the case's size decide */
    bool timed, hot;
    int64_t rounds;       /* of timing, each in fresh workers */
    const char *against;  /* the revision that the kernels are compared with, or NULL */
    bool strict;          /* advisory patterns gate too */
    bool large;           /* devices on the CPU take large cases too */
    bool omits_simulator; /* from checks */
    bool counts;          /* the simulator counts what each kernel does that passes there */
    bool sanitize, fail_fast, verbose;
    const char *dump_folder;
    bool dump_all;         /* else only the smallest failure of each cause */
    string_list uncovered; /* what a model or a suite says that its cases leave out */
    part_list parts;       /* of the totals that they ask for */
    shard shard;
    named_things named;
    command_listener listener;
} run_settings;

/* Whether the command is about this kernel, and does not just run it for comparison. */
bool settings_concern(const run_settings *settings, const kernel *k);
/* Whether wrong values fail the kernel on this case, and are not just a warning. */
bool settings_gate(const run_settings *settings, const kernel *k, const test_case *c);
