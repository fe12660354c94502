/* The one rule for a verdict and its exit code. A run, a merge and a comparison all end by it. */
#pragma once

#include "harness/model/exit_code.h"
#include "harness/model/run.h"

/* What speaks against a pass. Starts as {0}. */
typedef struct {
    bool misused;    /* a user's op cannot be a judge, so nothing else that was found counts */
    bool failed;     /* a kernel is wrong, or no longer passes */
    bool slower;     /* a kernel is slower than it was */
    bool incomplete; /* something that was asked for did not run, or could not be decided */
} objections;

/* The gravest objection decides: a failure, then a slowdown, then a gap. */
int verdict_exit_code(objections found);

void objections_add_note(objections *found, note_kind kind);
/* What a run that ended with this code had found. NO_NUMBER is a run that has not ended. */
void objections_add_exit_code(objections *found, natural code);

/* The code that a stored run stands for: its own, unless it has failures that this denies. */
int run_exit_code(const stored_run *run);

typedef enum {
    VERDICT_PASS,
    VERDICT_FAIL,
    VERDICT_SLOWER,
    VERDICT_INCOMPLETE,
    VERDICT_COMPILED,  /* all builds compiled, and nothing was run */
    VERDICT_TUNED,     /* each search had a winner */
    VERDICT_UNDECIDED, /* of a comparison */
    VERDICT_SKIP,      /* of one kernel in one place */
    VERDICT_COUNT
} verdict_kind;

extern const char *const VERDICT_NAMES[VERDICT_COUNT];

bool verdict_is_good(verdict_kind verdict);
/* A filter does not change it. */
verdict_kind run_verdict(const stored_run *run);
