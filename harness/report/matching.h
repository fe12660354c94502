/* Which result of one run stands for which of another. */
#pragma once

#include "base/json.h"

/* A new array of {"base": row, "new": row}, without the side that has no such result. Each row of
 * both lists is in exactly one pair. */
json_t *matching_pairs(const json_t *base_rows, const json_t *new_rows);
