/* What differs between a stored run and its replay. */
#pragma once

#include "base/json.h"

/* Appends a line for each difference between two runs' documents, and one that sums up. If `moved`,
 * the replay ran on devices of the user's choice, and results match whatever their device. */
void differences_list(arena *pool, const json_t *stored, const json_t *replayed, bool moved,
                      string_list *lines);
