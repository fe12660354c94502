/* The verdict of `check` on one kernel in one place, and how far it reaches. */
#pragma once

#include "harness/report/report.h"

/* {"word": PASS, FAIL or SKIP, "title", "lines": what was and was not covered}. */
json_t *coverage_summarise(const json_t *run, const json_t *rows);
/* Those of all kernels and places, failures first; none unless the run is a check. */
json_t *coverage_summarise_all(const json_t *run, const json_t *rows);
