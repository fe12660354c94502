/* A result that has just been judged, as it is to be stored. What compilers, drivers and kernels
 * had a part in loses its absolute paths. */
#pragma once

#include "harness/model/run.h"

/* All but its times, which times_add_round gives it. */
stored_result *stored_result_of(arena *pool, const result *r);
/* With the peaks that were measured for the result. */
stored_device *stored_device_of(arena *pool, const result *r);
/* NULL if it has none. Counts that are shared name no absolute path that the user did not type. */
stored_counts *stored_counts_of(arena *pool, const result *r, bool is_shared);
