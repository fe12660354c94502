/* Ops against devices, as cells of text. */
#pragma once

#include "harness/report/report.h"

/* {"caption", "rows"}: the first row names the devices, and the first cell of the others an op.
 * NULL where there is only one case. */
json_t *overview_make(const json_t *run, const json_t *rows);
