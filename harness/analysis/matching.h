/* Which result of one run stands for which of another. */
#pragma once

#include "harness/model/run.h"

/* A side is NULL where it has no such result. */
typedef struct {
    stored_result *base, *newer;
} result_pair;

typedef ARRAY(result_pair) pair_list;

/* Each row of both lists is in exactly one pair: itself, or a copy whose kernel has lost a "./". */
pair_list matching_pairs(arena *pool, result_list base_rows, result_list new_rows);
/* Whether both sides have a time. */
bool pair_is_timed(result_pair pair);
size_t pairs_count_timed(pair_list pairs);
