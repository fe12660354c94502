/* Which result of one run stands for which of another. */
#pragma once

#include "harness/model/run.h"

/* A side is NULL where it has no such result. */
typedef struct {
    stored_result *base, *newer;
} result_pair;

typedef ARRAY(result_pair) pair_list;

/* Makes `key` what tells kernels and cases apart in any matching. Callers append to it. */
void matching_begin_key(const stored_result *row, text *key);
/* Each row of both lists is in exactly one pair: itself, or a copy whose kernel has lost a "./". */
pair_list matching_pairs(arena *pool, result_list base_rows, result_list new_rows);
/* Whether both sides have a time. */
bool pair_is_timed(result_pair pair);
size_t pairs_count_timed(pair_list pairs);
