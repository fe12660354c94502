/* What the simulator may spend. It is counted in steps, which are instructions of a subgroup, so
 * that a verdict does not depend on the machine or its load. See docs/simulator.md. */
#pragma once

#include "harness/engine/settings.h"

/* For one case. Zeros ask for what a case gets that the user has named. */
typedef struct {
    uint64_t most_steps; /* of its first launch */
    /* It is left out once the kernel's cases before it have taken so many on its device. */
    uint64_t total_steps;
    size_t rank;           /* the lowest go first */
    bool is_shallow;       /* it is spared the launches that seldom find more than the first */
    bool is_beside_device; /* a real device judges the kernel too, and says whether it builds */
} step_allowance;

/* For a case past the cap on its grid. Only all groups together show whether work is left undone.
 */
enum { STEPS_PAST_CAP = 1 << 27 };

extern const char BEYOND_BUDGET[]; /* the reason of such a skip */

/* What --timeout allows one launch; 0 if it is not given. */
uint64_t steps_of_timeout(const run_settings *settings);
uint64_t steps_allowed(const run_settings *settings, const step_allowance *allowance);
/* The passes of a plain loop in which one thread does all the work. */
double steps_if_serial(const test_case *c);
/* More than any kernel takes that ends, however wasteful it is. */
double steps_that_suffice(const test_case *c, double threads);
