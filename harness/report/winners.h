/* The stored winners of tune. */
#pragma once

#include "harness/model/run.h"

/* As defines, ready to paste. */
void report_winners_defines(const winner_list *found, text *out);
void report_winners_json(const winner_list *found, text *out);
