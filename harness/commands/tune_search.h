/* The search for one kernel's fastest settings on one case in one runner. See docs/tuning.md. */
#pragma once

#include "harness/commands/tune_space.h"
#include "harness/engine/session.h"

typedef struct {
    arena pool;
    const kernel *k;
    uint64_t point;
    int64_t id; /* of its result */
    double ns;
    timed_result timed;
} candidate;

typedef struct {
    const kernel *k;
    space all;
    runner *on;
    plan_item item; /* only the case, its pins and their key */

    ARRAY(candidate *) tried;  /* these must outlive the session */
    ARRAY(candidate *) ranked; /* those that passed and were timed, the best first */
    uint64_t ruled_out;        /* by `require` */
} search;

/* Tries candidates until none is left or the clock passes the deadline, but at least until one has
 * passed or a batch has failed. Records each in the session, and ranks them. */
void search_run(search *tuning, session *s, double deadline_ns);
/* A candidate's result as it is stored now. NULL if the store is lost. */
const stored_result *search_read_result(session *s, arena *pool, const candidate *one);
void search_free(search *tuning);
