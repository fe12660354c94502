/* report: a stored run, or a part of it. */
#pragma once

#include "harness/analysis/filter.h"
#include "harness/commands/outcome.h"

typedef struct {
    common_request common;
    const char *run; /* as stored_run_load takes it */
    result_filter filter;
    const char *baseline; /* the backend or device that speed-ups are over */
    bool history;         /* add what earlier runs found for each result */
} report_request;

/* Gives a stored run. Its exit code is the command's, not the run's. */
command_outcome command_report(const report_request *request);
