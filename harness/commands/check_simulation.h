/* The simulator's part in a check: which cases it gets, and what the verdict says of that. */
#pragma once

#include "harness/cases/shapes.h"
#include "harness/commands/execution.h"

/* The cases of a kernel that a simulated device has left to the real ones. */
typedef struct {
    const kernel *k;
    runner *on;
    check_effort effort;
    case_list cases;
    case_list past_caps; /* see shape_request; planning frees it */
} unsampled_cases;

typedef ARRAY(unsampled_cases) unsampled_list;

/* Whether a simulated device is open that can build the kernel. */
bool check_is_simulated(const execution *e, const kernel *k);

/* Plans the cases for a simulated device, after those of the real ones: all, or else a sample,
 * and then the rest goes to `left`. It takes the cases. An error is a fault of the header. */
bool check_plan_simulation(const execution *e, plan *p, unsampled_cases all, unsampled_list *left,
                           tl_error *err);
/* Plans the rest of each dtype in which no real device has judged a case after all. */
void check_plan_leftovers(session *s, plan *p, unsampled_list *left);
/* Notes what the simulator has not seen of each kernel. */
void check_note_simulation(const execution *e, session *s, const unsampled_list *left);
void check_free_unsampled(unsampled_list *left);
