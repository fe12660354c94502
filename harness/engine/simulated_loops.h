/* Telling an endless loop from a long one on the simulator, which can count as far as it likes. */
#pragma once

#include "harness/engine/session.h"

typedef enum { LOOPS_UNDECIDED, LOOPS_END, LOOPS_ENDLESS } loop_verdict;

/* Runs a case that a driver's loop cap has cut short, and records what the simulator finds. It
 * spends little unless the loop `is_suspect`. */
loop_verdict session_simulate_capped(session *s, const kernel *k, const test_case *c,
                                     bool is_suspect);
/* Looks again at the cases that the budget cut short although similar ones were quick. */
void session_revisit_cut_cases(session *s, kernel_record *history);
