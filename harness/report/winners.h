/* The stored winners of tune. */
#pragma once

#include "harness/report/report.h"

/* As defines, ready to paste. */
void report_winners_defines(const json_t *found, text *out);
