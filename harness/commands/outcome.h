/* What every command gives back. See render.h for its text. */
#pragma once

#include "harness/analysis/comparison.h"
#include "harness/analysis/explanation.h"
#include "harness/commands/destinations.h"
#include "harness/commands/request.h"
#include "harness/model/compiled.h"
#include "harness/model/exit_code.h"
#include "harness/model/inventory.h"
#include "harness/model/listing.h"
#include "harness/model/preview.h"
#include "harness/model/run.h"

typedef enum {
    OUTCOME_NOTHING,
    OUTCOME_RUN,        /* that has just ended, or been merged */
    OUTCOME_STORED_RUN, /* from earlier */
    OUTCOME_COMPARISON,
    OUTCOME_EXPLANATION,
    OUTCOME_PREVIEW,
    OUTCOME_BUILDS,
    OUTCOME_WINNERS,
    OUTCOME_LISTING,
    OUTCOME_INVENTORY,
    OUTCOME_CHECKUP,
    OUTCOME_TEXT,
} outcome_kind;

/* It may refer to the request's strings, so they must outlive it. */
typedef struct {
    int exit_code;
    bool has_error; /* the command could not do its work; a kernel that fails is no error */
    tl_error error;
    string_list error_details; /* further lines */

    outcome_kind kind;
    union {
        stored_run *run; /* for both kinds of run */
        const run_comparison *compared;
        const explanation *explained;
        plan_preview preview;
        compiled_builds builds;
        winner_list winners;
        listing list;
        device_inventory inventory;
        device_checkup checkup;
        const char *contents;
    };

    destinations places;
    const char *earlier_runs; /* a file that may hold the run's history, in place of the database */
    arena pool;
} command_outcome;

/* Writes a rendering to the request's output, unless that would destroy something that the command
 * has read. */
bool outcome_save(const command_outcome *outcome, const text *contents, tl_error *err);
void outcome_free(command_outcome *outcome);

/* For commands. */

command_outcome outcome_new(const common_request *common);
/* A second error becomes a detail of the first. Returns false. */
bool outcome_fail(command_outcome *outcome, int exit_code, const tl_error *err);
