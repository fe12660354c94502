/* The verdicts of `run --against`: each kernel beside its version in git. */
#pragma once

#include "harness/analysis/comparison.h"
#include "harness/analysis/matching.h"
#include "harness/analysis/paired.h"

typedef struct {
    result_pair pair;
    note_kind kind; /* of the note that tells it: AGAINST, SLOWER or UNDECIDED */
    /* Where the pair is timed: */
    paired_ratio times;
    count_change counted; /* or is counted */
    change verdict;
} revision_verdict;

typedef struct {
    ARRAY(revision_verdict) verdicts; /* of the pairs that have a pass, and no failure now */
    /* The largest slowdown, as a share, that the passes leave room for; NAN if none was timed. */
    double could_have_missed;
} revision_verdicts;

/* The earlier version is each pair's base, and timed results have their samples. */
revision_verdicts revisions_judge(arena *pool, pair_list pairs, const comparison_rules *rules);
