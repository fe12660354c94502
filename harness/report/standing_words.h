/* The sentence with which a run ends, for each of the user's kernels. */
#pragma once

#include "harness/model/run.h"

/* "my.cu is right on this case, and 1.20x slower than the best, tiled on cuda:0." They live in
 * `pool`. Of many kernels, only those that failed and the fastest get one. */
string_list standing_sentences(arena *pool, const stored_run *run);
