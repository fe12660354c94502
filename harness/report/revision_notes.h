/* The verdicts of `run --against`, as notes of the run. */
#pragma once

#include "harness/report/comparison.h"

/* `pairs` are as matching_pairs gives them, with the earlier version as the base, and with the
 * samples that paired_compare takes. Gives a new array of {"kind", "kernel", "device", "text"}. */
json_t *revision_notes(const json_t *pairs, const char *revision, const comparison_rules *rules);
/* Whether both sides of such a pair have a time. */
bool revision_pair_is_timed(const json_t *pair);
