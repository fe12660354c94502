/* The verdict on a launch of which only the first and last groups have run. */
#pragma once

#include "harness/cases/sparse_inputs.h"
#include "harness/engine/trial.h"

typedef ARRAY(job_page) page_list;

typedef struct {
    const launch_report *report;
    page_list touched; /* in order. Those that were written are among the runner's outputs */
    sparse_inputs *inputs;
    bool is_settled; /* every page that it touched had been filled */
} ends_outcome;

/* Sets the result. It is a pass only for a case that asks for no more than the ends. */
void ends_judge(trial *t, const ends_outcome *ran);
