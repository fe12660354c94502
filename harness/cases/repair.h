/* Moving a case to the nearest one that its op and a kernel's `require` allow. */
#pragma once

#include "base/pcg.h"
#include "harness/model/kernel.h"

typedef struct {
    const kernel *k;
    const device_info *device; /* or NULL: clauses about the device are taken to hold */
    unsigned free;             /* the PARAM_BITs that may change */
    expr_list clauses;
    integer_list constants;
    pcg random;
    bool had_error; /* a clause of the kernel could not be evaluated; `error` says why */
    tl_error error;
} repairer;

repairer repairer_new(const kernel *k, const device_info *device, unsigned free);
void repairer_free(repairer *r);

/* Changes free parameters, those in `keep` last, until every clause holds, and completes the
 * case. Strides change where a clause needs it. False if it finds no way. */
bool repair_case(repairer *r, test_case *c, unsigned keep);
/* Halves the largest free sizes outside `keep` until the case costs at most `budget`, as far as
 * the clauses let it; it goes from 2 to 1 only to save much. `c` is complete before and after. */
void repair_cost(repairer *r, test_case *c, unsigned keep, double budget);
